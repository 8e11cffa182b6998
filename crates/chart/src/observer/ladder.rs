//! Reads the ladder by template matching. It is given the font, the alphabet and each row's place, never a string.

use std::f64::consts::PI;
use std::ops::Range;

use image::GrayImage;

use super::Levels;
use crate::target::Spec;
use crate::target::layout::Slot;
use optotype_base::geom::{Captured, Delivered, Point, Rect, Size, Transform};

/// Glyphs differ in width, so a few readings are carried along until later glyphs decide between them.
const BEAM: usize = 6;

/// The image's pixels along one of the chart's axes, whichever way the chart was turned.
struct Axis {
    gain: f64,
    offset: f64,
    pixels: Range<i32>,
}

impl Axis {
    fn new(gain: f64, offset: f64, from: f64, to: f64) -> Self {
        let (a, b) = (gain * from + offset, gain * to + offset);
        Self {
            gain,
            offset,
            pixels: a.min(b).floor() as i32 - 1..a.max(b).ceil() as i32 + 1,
        }
    }

    fn len(&self) -> usize {
        self.pixels.len()
    }

    /// For `count` chart pixels from `first` on, the Lanczos weight of each in each image pixel near it.
    fn taps(&self, first: f64, count: usize) -> impl Iterator<Item = (usize, usize, f32)> {
        let spread = self.gain.abs().max(1.0);
        (0..count).flat_map(move |source| {
            let centre = self.gain * (first + source as f64 + 0.5) + self.offset - 0.5;
            let near =
                (centre - 3.0 * spread).ceil() as i32..=(centre + 3.0 * spread).floor() as i32;
            near.filter(|pixel| self.pixels.contains(pixel))
                .map(move |pixel| {
                    let weight =
                        lanczos((f64::from(pixel) - centre) / spread) * self.gain.abs() / spread;
                    (source, (pixel - self.pixels.start) as usize, weight as f32)
                })
        })
    }
}

fn lanczos(x: f64) -> f64 {
    if x.abs() < 1e-9 {
        1.0
    } else {
        3.0 * (PI * x).sin() * (PI * x / 3.0).sin() / (PI * x).powi(2)
    }
}

/// A glyph already reduced to the image's rows, column by column.
struct Template {
    character: char,
    advance: f64,
    left: f64,
    columns: Vec<Vec<f32>>,
}

#[derive(Clone)]
struct Reading {
    text: String,
    pen: f64,
    /// The row's ink that the glyphs so far do not explain, column by column.
    rest: Vec<f32>,
    /// The squared error left of the pen. Counting ink further on would favour wide glyphs.
    error: f32,
}

pub fn read(
    grey: &GrayImage,
    map: &Transform<Captured, Delivered>,
    levels: Levels,
    spec: &Spec,
    slots: &[Slot],
) -> Vec<Option<String>> {
    slots
        .iter()
        .map(|slot| read_row(grey, map, levels, spec, slot))
        .collect()
}

fn read_row(
    grey: &GrayImage,
    map: &Transform<Captured, Delivered>,
    levels: Levels,
    spec: &Spec,
    slot: &Slot,
) -> Option<String> {
    let image = Rect::<Delivered>::of(Size::new(grey.width(), grey.height()));
    let seen = map.apply_rect(&slot.bounds);
    if !image.contains(Point::new(seen.left, seen.top))
        || !image.contains(Point::new(seen.right, seen.bottom))
    {
        return None;
    }
    let [[a, b, c], [d, e, f]] = map.matrix();
    let turned = a == 0.0;
    let ((x_gain, x_offset), (y_gain, y_offset)) = if turned {
        ((d, f), (b, c))
    } else {
        ((a, c), (e, f))
    };
    let across = Axis::new(x_gain, x_offset, slot.bounds.left, slot.bounds.right);
    let down = Axis::new(y_gain, y_offset, slot.bounds.top, slot.bounds.bottom);

    let (paper, ink) = (f64::from(spec.paper), f64::from(spec.ink));
    let inked = |x: i32, y: i32| {
        let (x, y) = if turned { (y, x) } else { (x, y) };
        let pixel = grey.get_pixel_checked(x as u32, y as u32);
        pixel.map_or(0.0, |pixel| {
            (255.0 * (1.0 - levels.darkness(pixel[0].into())) - paper) / (ink - paper)
        }) as f32
    };
    let rest = across
        .pixels
        .clone()
        .flat_map(|x| down.pixels.clone().map(move |y| inked(x, y)))
        .collect();

    let templates: Vec<Template> = spec
        .characters
        .iter()
        .filter_map(|&character| template(spec, slot, &down, character))
        .collect();
    let mut beam = vec![Reading {
        text: String::new(),
        pen: slot.origin.x,
        rest,
        error: 0.0,
    }];
    for _ in 0..spec.length {
        beam = beam
            .iter()
            .flat_map(|reading| {
                templates
                    .iter()
                    .map(|glyph| extend(reading, glyph, &across))
            })
            .collect();
        beam.sort_by(|a, b| a.error.total_cmp(&b.error));
        beam.truncate(BEAM);
    }
    beam.into_iter()
        .min_by(|a, b| squared(&a.rest).total_cmp(&squared(&b.rest)))
        .map(|reading| reading.text)
}

fn template(spec: &Spec, slot: &Slot, down: &Axis, character: char) -> Option<Template> {
    let glyph = spec.font.coverage(character, slot.em, 0.0, slot.origin.y)?;
    let mut columns = vec![vec![0.0; down.len()]; glyph.width];
    for (source, row, weight) in down.taps(glyph.top.into(), glyph.values.len() / glyph.width) {
        for (column, ink) in columns
            .iter_mut()
            .zip(&glyph.values[source * glyph.width..])
        {
            column[row] += weight * ink;
        }
    }
    Some(Template {
        character,
        advance: spec.font.advance(character, slot.em),
        left: glyph.left.into(),
        columns,
    })
}

fn extend(reading: &Reading, glyph: &Template, across: &Axis) -> Reading {
    let mut rest = reading.rest.clone();
    let height = rest.len() / across.len();
    for (source, column, weight) in across.taps(reading.pen + glyph.left, glyph.columns.len()) {
        for (left_over, ink) in rest[column * height..]
            .iter_mut()
            .zip(&glyph.columns[source])
        {
            *left_over -= weight * ink;
        }
    }
    let pen = reading.pen + glyph.advance;
    let column =
        (across.gain * pen + across.offset - f64::from(across.pixels.start)).round() as usize;
    let (before, after) = rest.split_at(column.min(across.len()) * height);
    let error = squared(if across.gain > 0.0 { before } else { after });
    Reading {
        text: format!("{}{}", reading.text, glyph.character),
        pen,
        error,
        rest,
    }
}

fn squared(ink: &[f32]) -> f32 {
    ink.iter().map(|ink| ink * ink).sum()
}
