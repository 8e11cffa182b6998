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

    /// How many of its pixels come before a place on the chart.
    fn boundary_at(&self, place: f64) -> usize {
        let pixels = self.gain * place + self.offset - f64::from(self.pixels.start);
        (pixels.round() as usize).min(self.len())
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
    left: i32,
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
            left: glyph.left,
            columns,
        })
    }

    fn right(&self) -> i32 {
        self.left + self.columns.len() as i32
    }
}

struct Reading {
    text: String,
    pen: f64,
    /// The row's ink that the glyphs so far do not explain, column by column.
    unexplained: Vec<f32>,
}

/// The place of a reading's next glyph, with the work that is the same whichever glyph that is.
struct Place<'a> {
    reading: &'a Reading,
    across: &'a Axis,
    height: usize,
    /// For the chart's columns from `left` on, which is counted from the pen.
    taps: Vec<Tap>,
    left: i32,
    /// The image's columns that a glyph may ink or the pen may cross.
    columns: Range<usize>,
    /// The squared error in the columns that come before those, in reading order.
    settled_error: f32,
}

/// One glyph, tried in one place.
struct Trial<'a> {
    place: &'a Place<'a>,
    glyph: &'a Template,
    /// The ink that is then left in the place's columns.
    unexplained: Vec<f32>,
    /// The squared error left of the pen. Counting ink further on would favour wide glyphs.
    error: f32,
}

impl<'a> Place<'a> {
    fn after(reading: &'a Reading, glyphs: &[Template], across: &'a Axis) -> Self {
        let left = glyphs.iter().map(|glyph| glyph.left).min().unwrap_or(0);
        let right = glyphs.iter().map(Template::right).max().unwrap_or(0);
        let taps = across.taps(reading.pen + f64::from(left), (right - left) as usize);
        let taps = Vec::from_iter(taps);

        let mut columns = across.boundary_at(reading.pen)..across.boundary_at(reading.pen);
        let inked = taps.iter().map(|tap| tap.target..tap.target + 1);
        let pens = (glyphs.iter()).map(|glyph| across.boundary_at(reading.pen + glyph.advance));
        for more in inked.chain(pens.map(|pen| pen..pen)) {
            columns = columns.start.min(more.start)..columns.end.max(more.end);
        }

        let height = reading.unexplained.len() / across.len();
        let settled = if across.gain > 0.0 {
            &reading.unexplained[..columns.start * height]
        } else {
            &reading.unexplained[columns.end * height..]
        };
        Self {
            reading,
            across,
            height,
            taps,
            left,
            columns,
            settled_error: plus_squares(0.0, settled),
        }
    }

    /// Where its columns are in a reading's ink.
    fn span(&self) -> Range<usize> {
        self.columns.start * self.height..self.columns.end * self.height
    }

    fn try_glyph(&'a self, glyph: &'a Template) -> Trial<'a> {
        let start_of = |column: usize| (column - self.columns.start) * self.height;
        let mut unexplained = self.reading.unexplained[self.span()].to_vec();
        let first_source = (glyph.left - self.left) as usize;
        let skipped = self.taps.partition_point(|tap| tap.source < first_source);
        for tap in &self.taps[skipped..] {
            let Some(inks) = glyph.columns.get(tap.source - first_source) else {
                break;
            };
            for (left_over, ink) in unexplained[start_of(tap.target)..].iter_mut().zip(inks) {
                *left_over -= tap.weight * ink;
            }
        }
        let pen = self.across.boundary_at(self.reading.pen + glyph.advance);
        let (before, after) = unexplained.split_at(start_of(pen));
        let passed = if self.across.gain > 0.0 {
            before
        } else {
            after
        };
        Trial {
            place: self,
            glyph,
            error: plus_squares(self.settled_error, passed),
            unexplained,
        }
    }
}

impl Trial<'_> {
    fn accepted(&self) -> Reading {
        let before = self.place.reading;
        let mut unexplained = before.unexplained.clone();
        unexplained[self.place.span()].copy_from_slice(&self.unexplained);
        Reading {
            text: format!("{}{}", before.text, self.glyph.character),
            pen: before.pen + self.glyph.advance,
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
    }];
    for _ in 0..spec.length {
        beam = best_continuations(&beam, &templates, &window.across);
    }
    let whole_error = |reading: &Reading| plus_squares(0.0, &reading.unexplained);
    beam.into_iter()
        .min_by(|a, b| whole_error(a).total_cmp(&whole_error(b)))
        .map(|reading| reading.text)
}

fn best_continuations(beam: &[Reading], templates: &[Template], across: &Axis) -> Vec<Reading> {
    let place_after = |reading| Place::after(reading, templates, across);
    let places = Vec::from_iter(beam.iter().map(place_after));
    let mut trials = Vec::new();
    for place in &places {
        trials.extend(templates.iter().map(|glyph| place.try_glyph(glyph)));
    }
    trials.sort_by(|a, b| a.error.total_cmp(&b.error));
    trials.iter().take(BEAM).map(Trial::accepted).collect()
}

fn plus_squares(start: f32, ink: &[f32]) -> f32 {
    ink.iter().fold(start, |sum, ink| sum + ink * ink)
}
