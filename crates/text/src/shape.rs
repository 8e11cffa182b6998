//! Measures the ink of one word.

use std::ops::Range;

use image::RgbImage;

use crate::area::Area;
use crate::colours::{self, luma};

/// A pixel is inked if it has this share of the ink's contrast. Thin strokes never reach all of it.
const INKED: f32 = 0.4;

/// The shares of the contrast that count as paper. A shadow lies on the side away from the ink.
const PAPER: Range<f32> = -0.35..0.2;

pub struct Shape {
    pub bounds: Area,
    pub ink: [u8; 3],
    pub paper: [u8; 3],
    /// The top and bottom of each letter, or of each slice of letters that touch.
    pub letters: Vec<Letter>,
    /// How many pieces blank columns divide it into.
    pub clumps: usize,
    /// How many columns cross four strokes or more, as few do in Latin letters.
    pub intricate_columns: usize,
    /// The usual width of an upright stroke.
    pub stem: f32,
    /// How many strokes a column of ink crosses, on average.
    pub crossings: f32,
    /// The share of its bounds that is ink.
    pub fill: f32,
    /// The share of the pixels around it that are paper.
    pub clearance: f32,
}

#[derive(Clone, Copy)]
pub struct Letter {
    pub top: f32,
    pub bottom: f32,
    pub width: f32,
}

impl Letter {
    pub fn height(&self) -> f32 {
        self.bottom - self.top
    }
}

/// How much of each pixel of an area is ink, from 0 to 1.
struct Coverage {
    shares: Vec<f32>,
    width: usize,
    height: usize,
}

impl Shape {
    pub fn aspect(&self) -> f32 {
        self.bounds.width() as f32 / self.bounds.height() as f32
    }

    pub fn of(pixels: &RgbImage, word: Area) -> Option<Self> {
        // An edge lies on the pixel after a step, so a mark has a margin on two sides already.
        let area = Area {
            left: word.left - 1,
            top: word.top - 1,
            ..word
        }
        .within(pixels)?;
        let paper = colours::commonest(area.border(pixels))?;
        let ink = colours::ink(pixels, area, paper)?;
        let contrast = f32::from(luma(ink)) - f32::from(luma(paper));
        if contrast.abs() < 16.0 {
            return None;
        }
        let share = |colour| (f32::from(luma(colour)) - f32::from(luma(paper))) / contrast;
        let mut coverage = Coverage {
            shares: area.pixels(pixels).map(share).collect(),
            width: area.width() as usize,
            height: area.height() as usize,
        };
        coverage.erase_underline();
        let clearance = coverage.clearance();
        coverage
            .shares
            .iter_mut()
            .for_each(|share| *share = share.clamp(0.0, 1.0));
        let columns: Vec<_> = (0..coverage.width).map(|x| coverage.column(x)).collect();
        let letters = letters(&columns, area.top as f32);
        let bounds = Area::new(
            area.left + columns.iter().position(Option::is_some)? as i32,
            letters
                .iter()
                .map(|letter| letter.top)
                .reduce(f32::min)?
                .floor() as i32,
            area.left + columns.iter().rposition(Option::is_some)? as i32 + 1,
            letters
                .iter()
                .map(|letter| letter.bottom)
                .reduce(f32::max)?
                .ceil() as i32,
        );
        let inked = columns.iter().flatten();
        Some(Self {
            bounds,
            ink,
            paper,
            letters,
            clumps: columns
                .split(Option::is_none)
                .filter(|clump| !clump.is_empty())
                .count(),
            intricate_columns: inked.clone().filter(|column| column.crossings >= 4).count(),
            stem: coverage.stem(),
            crossings: average(inked.map(|column| column.crossings as f32)),
            fill: coverage.shares.iter().sum::<f32>() / (bounds.width() * bounds.height()) as f32,
            clearance,
        })
    }
}

#[derive(Clone, Copy)]
struct Column {
    top: f32,
    bottom: f32,
    crossings: usize,
}

impl Coverage {
    fn clearance(&self) -> f32 {
        let rows = self.shares.chunks(self.width);
        let sides = rows.flat_map(|row| [&row[0], &row[self.width - 1]]);
        let top = &self.shares[..self.width];
        let bottom = &self.shares[self.shares.len() - self.width..];
        average(
            sides
                .chain(top)
                .chain(bottom)
                .map(|share| f32::from(PAPER.contains(share))),
        )
    }

    fn erase_underline(&mut self) {
        let rows = self.shares.chunks_mut(self.width).skip(self.height * 2 / 3);
        for row in rows {
            let strokes = row.split(|&share| share < INKED / 2.0).map(<[f32]>::len);
            let ruled: usize = strokes.filter(|&length| length > self.height).sum();
            // In a short word, only a stroke that runs past both ends can be no part of a letter.
            let is_long = 2 * self.width >= 3 * self.height;
            if (is_long && 5 * ruled > 3 * self.width) || row.iter().all(|&share| share >= INKED) {
                row.fill(0.0);
            }
        }
    }

    /// Its ends are placed within a pixel, by how much of the end pixels is covered.
    fn column(&self, x: usize) -> Option<Column> {
        let at = |y: usize| {
            if y < self.height {
                self.shares[y * self.width + x]
            } else {
                0.0
            }
        };
        let first = (0..self.height).find(|&y| at(y) >= INKED)?;
        let last = (0..self.height).rfind(|&y| at(y) >= INKED)?;
        let filled = |end: usize, inner: usize| (at(end) / at(inner).max(at(end))).min(1.0);
        Some(Column {
            top: (first + 1) as f32 - filled(first, first + 1) - at(first.wrapping_sub(1)),
            bottom: last as f32 + filled(last, last.wrapping_sub(1)) + at(last + 1),
            crossings: (first..=last)
                .filter(|&y| at(y) >= INKED && at(y + 1) < INKED)
                .count(),
        })
    }

    fn stem(&self) -> f32 {
        let rows = self.shares.chunks(self.width);
        let strokes = rows.flat_map(|row| row.split(|&share| share < INKED / 2.0));
        let widths = strokes
            .filter(|stroke| !stroke.is_empty())
            .map(|stroke| stroke.iter().sum());
        // Bars, and letters that touch, make the longer half too long.
        quantile(widths, 0.4).unwrap_or(0.0)
    }
}

fn letters(columns: &[Option<Column>], offset: f32) -> Vec<Letter> {
    let span = |columns: &[Option<Column>]| {
        let inked = columns.iter().flatten();
        Letter {
            top: offset
                + inked
                    .clone()
                    .map(|column| column.top)
                    .fold(f32::MAX, f32::min),
            bottom: offset + inked.map(|column| column.bottom).fold(0.0, f32::max),
            width: columns.len() as f32,
        }
    };
    let clumps = columns
        .split(Option::is_none)
        .filter(|clump| !clump.is_empty());
    let word = span(columns);
    let pitch = 0.7 * (word.bottom - word.top).max(4.0);
    let slices = clumps.flat_map(|clump| {
        let count = (clump.len() as f32 / pitch).round().max(1.0);
        clump.chunks(clump.len().div_ceil(count as usize))
    });
    slices.map(span).collect()
}

pub fn average(values: impl Iterator<Item = f32>) -> f32 {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / f32::max(count, 1.0)
}

pub fn quantile(values: impl Iterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    let index = (values.len().checked_sub(1)? as f32 * share).round() as usize;
    Some(*values.select_nth_unstable_by(index, f32::total_cmp).1)
}
