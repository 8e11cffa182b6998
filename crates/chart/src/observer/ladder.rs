//! Reads the ladder by template matching.
//! It is given the font, the alphabet and each row's place, never a string.

use std::f64::consts::PI;
use std::ops::Range;

use optotype_base::geom::{Captured, Delivered, MapsRects, Point, Transform};

use super::ink::InkedImage;
use super::levels::bounds_of;
use crate::target::Spec;
use crate::target::layout::Slot;

/// Glyphs differ in width, so a few readings are carried along until later glyphs decide between
/// them.
const BEAM: usize = 6;

/// The image's pixels along one of the chart's axes, whichever way the chart was turned.
struct Axis {
    gain: f64,
    offset: f64,
    pixels: Range<i32>,
}

/// How much of one chart pixel lands in one image pixel. Each is counted from the first.
struct Tap {
    source: usize,
    target: usize,
    weight: f32,
}

impl Axis {
    fn new(gain: f64, offset: f64, from: f64, to: f64) -> Self {
        let one_end = gain * from + offset;
        let other_end = gain * to + offset;
        let first = one_end.min(other_end).floor() as i32 - 1;
        let end = one_end.max(other_end).ceil() as i32 + 1;
        Self {
            gain,
            offset,
            pixels: first..end,
        }
    }

    fn len(&self) -> usize {
        self.pixels.len()
    }

    /// For `count` chart pixels from `first` on, the Lanczos weight of each in each image pixel
    /// near it.
    fn taps(&self, first: f64, count: usize) -> impl Iterator<Item = Tap> {
        let spread = self.gain.abs().max(1.0);
        (0..count).flat_map(move |source| {
            let centre = self.gain * (first + source as f64 + 0.5) + self.offset - 0.5;
            let lowest = (centre - 3.0 * spread).ceil() as i32;
            let highest = (centre + 3.0 * spread).floor() as i32;
            (lowest..=highest)
                .filter(|pixel| self.pixels.contains(pixel))
                .map(move |pixel| {
                    let distance = (f64::from(pixel) - centre) / spread;
                    Tap {
                        source,
                        target: (pixel - self.pixels.start) as usize,
                        weight: (lanczos(distance) * self.gain.abs() / spread) as f32,
                    }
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

impl Template {
    fn new(spec: &Spec, slot: &Slot, down: &Axis, character: char) -> Option<Self> {
        let glyph = spec.font.coverage(character, slot.em, 0.0, slot.origin.y)?;
        let mut columns = vec![vec![0.0; down.len()]; glyph.width];
        for tap in down.taps(glyph.top.into(), glyph.height()) {
            for (column, ink) in columns.iter_mut().zip(glyph.row(tap.source)) {
                column[tap.target] += tap.weight * ink;
            }
        }
        Some(Self {
            character,
            advance: spec.font.advance(character, slot.em),
            left: glyph.left.into(),
            columns,
        })
    }
}

struct Reading {
    text: String,
    pen: f64,
    /// The row's ink that the glyphs so far do not explain, column by column.
    unexplained: Vec<f32>,
    /// The squared error left of the pen. Counting ink further on would favour wide glyphs.
    error: f32,
}

impl Reading {
    fn followed_by(&self, glyph: &Template, across: &Axis) -> Self {
        let mut unexplained = self.unexplained.clone();
        let height = unexplained.len() / across.len();
        for tap in across.taps(self.pen + glyph.left, glyph.columns.len()) {
            let column = &mut unexplained[tap.target * height..];
            for (left_over, ink) in column.iter_mut().zip(&glyph.columns[tap.source]) {
                *left_over -= tap.weight * ink;
            }
        }
        let pen = self.pen + glyph.advance;
        let pen_column = across.gain * pen + across.offset - f64::from(across.pixels.start);
        let pen_column = (pen_column.round() as usize).min(across.len());
        let (before, after) = unexplained.split_at(pen_column * height);
        let passed = if across.gain > 0.0 { before } else { after };
        Self {
            text: format!("{}{}", self.text, glyph.character),
            pen,
            error: sum_of_squares(passed),
            unexplained,
        }
    }
}

/// The image's pixels around one row of the ladder.
struct Window {
    across: Axis,
    down: Axis,
    axes_swapped: bool,
}

impl Window {
    fn new(map: &Transform<Captured, Delivered>, slot: &Slot) -> Self {
        let [
            [x_from_x, x_from_y, x_offset],
            [y_from_x, y_from_y, y_offset],
        ] = map.matrix();
        let row = slot.bounds;
        if x_from_x == 0.0 {
            Self {
                across: Axis::new(y_from_x, y_offset, row.left, row.right),
                down: Axis::new(x_from_y, x_offset, row.top, row.bottom),
                axes_swapped: true,
            }
        } else {
            Self {
                across: Axis::new(x_from_x, x_offset, row.left, row.right),
                down: Axis::new(y_from_y, y_offset, row.top, row.bottom),
                axes_swapped: false,
            }
        }
    }

    /// From 0 for the spec's paper to 1 for its ink, column by column.
    fn ink(&self, image: &InkedImage<'_>, spec: &Spec) -> Vec<f32> {
        let mut inked = Vec::with_capacity(self.across.len() * self.down.len());
        for column in self.across.pixels.clone() {
            for row in self.down.pixels.clone() {
                let share = if self.axes_swapped {
                    image.ink_at(row as u32, column as u32, spec)
                } else {
                    image.ink_at(column as u32, row as u32, spec)
                };
                inked.push(share.unwrap_or(0.0) as f32);
            }
        }
        inked
    }
}

/// `None` if the row is not wholly inside the image.
pub fn read_row(
    inked: &InkedImage<'_>,
    map: &Transform<Captured, Delivered>,
    spec: &Spec,
    slot: &Slot,
) -> Option<String> {
    let image = bounds_of(inked.grey);
    let seen = map.apply_rect(&slot.bounds);
    let top_left = Point::new(seen.left, seen.top);
    let bottom_right = Point::new(seen.right, seen.bottom);
    if !image.contains(top_left) || !image.contains(bottom_right) {
        return None;
    }
    let window = Window::new(map, slot);
    let templates: Vec<Template> = spec
        .characters
        .iter()
        .filter_map(|&character| Template::new(spec, slot, &window.down, character))
        .collect();
    let mut beam = vec![Reading {
        text: String::new(),
        pen: slot.origin.x,
        unexplained: window.ink(inked, spec),
        error: 0.0,
    }];
    for _ in 0..spec.length {
        beam = best_continuations(&beam, &templates, &window.across);
    }
    let whole_error = |reading: &Reading| sum_of_squares(&reading.unexplained);
    beam.into_iter()
        .min_by(|a, b| whole_error(a).total_cmp(&whole_error(b)))
        .map(|reading| reading.text)
}

fn best_continuations(beam: &[Reading], templates: &[Template], across: &Axis) -> Vec<Reading> {
    let mut longer = Vec::new();
    for reading in beam {
        for glyph in templates {
            longer.push(reading.followed_by(glyph, across));
        }
    }
    longer.sort_by(|a, b| a.error.total_cmp(&b.error));
    longer.truncate(BEAM);
    longer
}

fn sum_of_squares(ink: &[f32]) -> f32 {
    ink.iter().map(|ink| ink * ink).sum()
}
