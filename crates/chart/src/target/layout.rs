//! Where everything on a chart goes. It holds no strings, so the pixel observer may see it.
//!
//! Charts are rebuilt from their code: changing any number here needs a new chart version.

use std::ops::Range;

use optotype_base::error::{Result, reject};
use optotype_base::geom::{Captured, MapsRects, Point, Rect, Transform};
use optotype_base::seeded::Draws;

pub use super::code::Cells;
use super::code::{COLUMNS, Identity, Layout, QUIET_CELLS, ROWS};
use super::marker::Marker;
use super::spec::Spec;
use super::tiles;

/// No A or I, which are words, and no X or Y, which are axes.
pub const LABELS: &str = "BCDEFGHJKLMNPRSTUW";
/// The white surround of a marker, in radii.
pub const HALO: f64 = 1.45;

/// The room that a row takes above and below its baseline, in ems.
const ASCENT: f64 = 0.9;
const DESCENT: f64 = 0.25;
const WIDEST_GAP_PT: f64 = 32.0;
const MOST_ROWS_AT_NEED: usize = 9;
const FEWEST_ROWS_AT_NEED: usize = 3;
/// A digit is then about one pixel high, before any resizing.
pub const UNREADABLE_EM_PX: f64 = 1.5;

/// From one fraction of a screen's side to another.
type Span = Range<f64>;
const NEAR: Span = 0.06..0.09;
const FAR: Span = 0.91..0.94;
const END_ROW: &[Span] = &[NEAR, 0.27..0.43, 0.57..0.73, FAR];
const FULL_ROW: &[Span] = &[NEAR, 0.3..0.7, FAR];
/// Each row of markers: its span along the long side, and each marker's span along the short side.
const MARKER_ROWS: [(Span, &[Span]); 6] = [
    (0.03..0.06, END_ROW),
    (0.13..0.18, FULL_ROW),
    (0.28..0.38, &[NEAR, FAR]),
    (0.47..0.57, &[NEAR, FAR]),
    (0.68..0.73, FULL_ROW),
    (0.94..0.97, END_ROW),
];
/// The ladder is inside the middle four fifths, which no crop of a tenth reaches.
const LADDER_ALONG: Span = 0.22..0.64;
const LADDER_ACROSS: Span = 0.16..0.84;
const CODE_ALONG: f64 = 0.825;
const CODE_ACROSS: f64 = 0.5;

/// Where markers and code go. It does not depend on the spec.
#[derive(Clone, Debug)]
pub struct Frame {
    pub markers: Vec<Marker<Captured>>,
    pub radius: f64,
    pub code: Transform<Cells, Captured>,
    /// Only a diagnostic chart has any.
    pub tiles: Vec<Transform<Cells, Captured>>,
}

/// Where one string goes.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub pt: f64,
    pub em: f64,
    /// The pen position of its first glyph.
    pub origin: Point<Captured>,
    /// Room for its widest possible string.
    pub bounds: Rect<Captured>,
}

/// The point at these fractions of the screen's long and short sides.
fn place(identity: &Identity, along: f64, across: f64) -> Point<Captured> {
    let [width, height] = identity.screen.pixels().sides();
    if width > height {
        Point::new(along * width, across * height)
    } else {
        Point::new(across * width, along * height)
    }
}

impl Frame {
    pub fn new(identity: &Identity) -> Self {
        let size = identity.screen.pixels();
        // Sized by the long edge, which is what paths limit; on very narrow screens the short edge
        // binds.
        let unit = f64::from(size.long_edge()).min(2.25 * f64::from(size.short_edge()));
        let mut frame = Self {
            markers: scatter_markers(identity),
            radius: unit / 60.0,
            code: place_code(identity, (unit / 100.0).floor()),
            tiles: Vec::new(),
        };
        if identity.layout == Layout::Diagnostic {
            frame.tiles = tiles::pack(size, unit, &frame.taken());
        }
        frame
    }

    /// The room that the code, each marker and each tile takes.
    pub fn taken(&self) -> Vec<Rect<Captured>> {
        let mut taken = vec![self.code_bounds(QUIET_CELLS)];
        for Marker { at, .. } in &self.markers {
            taken.push(Rect::new(at.x, at.y, at.x, at.y).grown(HALO * self.radius));
        }
        taken.extend(
            self.tiles
                .iter()
                .map(|tile| tiles::bounds(tile, QUIET_CELLS)),
        );
        taken
    }

    pub fn code_bounds(&self, margin_cells: f64) -> Rect<Captured> {
        let cells = Rect::new(0.0, 0.0, COLUMNS as f64, ROWS as f64);
        self.code.apply_rect(&cells.grown(margin_cells))
    }
}

fn scatter_markers(identity: &Identity) -> Vec<Marker<Captured>> {
    let mut draws = Draws::new(identity.seed, "markers");
    let mut spots = Vec::new();
    for (row_span, marker_spans) in MARKER_ROWS {
        for marker_span in marker_spans {
            let along = draws.between(row_span.start, row_span.end);
            let across = draws.between(marker_span.start, marker_span.end);
            let spot = place(identity, along, across);
            spots.push(Point::new(spot.x.round(), spot.y.round()));
        }
    }
    draws.shuffle(&mut spots);
    LABELS
        .chars()
        .zip(spots)
        .map(|(label, at)| Marker {
            label: label.into(),
            at,
        })
        .collect()
}

/// The code lies along the screen's short side, in cells of `cell` pixels.
fn place_code(identity: &Identity, cell: f64) -> Transform<Cells, Captured> {
    let size = identity.screen.pixels();
    let centre = place(identity, CODE_ALONG, CODE_ACROSS);
    let x = centre.x.round();
    let y = centre.y.round();
    let half_length = cell * (COLUMNS / 2) as f64;
    let half_depth = cell * (ROWS / 2) as f64;
    Transform::from_matrix(if size.width > size.height {
        [[0.0, cell, x - half_depth], [-cell, 0.0, y + half_length]]
    } else {
        [[cell, 0.0, x - half_length], [0.0, cell, y - half_depth]]
    })
}

/// How rows of some sizes fill the ladder's zone, in pixels.
struct Spacing {
    corner: Point<Captured>,
    gap: f64,
    indent: f64,
    spare_width: f64,
    spare_height: f64,
}

impl Spacing {
    /// `sizes` are largest first. `None` if they do not fit.
    fn of(sizes: &[f64], spec: &Spec, identity: &Identity) -> Option<Self> {
        let sizes = [sizes, &unreadable_sizes(identity)].concat();
        let largest = sizes[0];
        let rows = sizes.len() as f64;
        let scale = identity.screen.scale();
        let start = place(identity, LADDER_ALONG.start, LADDER_ACROSS.start);
        let end = place(identity, LADDER_ALONG.end, LADDER_ACROSS.end);
        let zone_height = end.y - start.y;
        let text_height = sizes.iter().sum::<f64>() * scale * (ASCENT + DESCENT);
        // Even gaps, as wide as fit: small models skip rows that are crowded, however legible.
        let gap = ((0.92 * zone_height - text_height) / rows).min(WIDEST_GAP_PT * scale);
        let indent = 0.15 * largest * scale;
        let spare_width = end.x - start.x - widest_string_in_ems(spec) * largest * scale - indent;
        (gap >= 2.0 && spare_width >= 0.0).then_some(Self {
            corner: start,
            gap,
            indent,
            spare_width,
            spare_height: zone_height - text_height - rows * gap,
        })
    }
}

/// The ladder's rows, from the top.
pub fn ladder(spec: &Spec, identity: &Identity) -> Result<Vec<Slot>> {
    let mut sizes = match identity.layout {
        Layout::First | Layout::Shuffled | Layout::ShuffledOverUnreadable => {
            ladder_sizes(spec, identity.need_pt)
        }
        Layout::AllAtNeed | Layout::AtNeedOverUnreadable => sizes_at_need(spec, identity),
        Layout::Diagnostic => return Ok(Vec::new()),
    };
    let Some(spacing) = Spacing::of(&sizes, spec, identity) else {
        reject!(
            "a ladder of {} rows up to {} pt does not fit on a {} screen; \
             use a smaller --need, a larger screen, or a spec with fewer sizes or shorter strings",
            sizes.len(),
            sizes[0],
            identity.screen
        );
    };
    if matches!(
        identity.layout,
        Layout::Shuffled | Layout::ShuffledOverUnreadable
    ) {
        Draws::new(identity.seed, "row order").shuffle(&mut sizes);
    }
    sizes.extend(unreadable_sizes(identity));

    let Spacing {
        corner,
        gap,
        indent,
        ..
    } = spacing;
    let scale = identity.screen.scale();
    let widest = widest_string_in_ems(spec);
    let mut draws = Draws::new(identity.seed, "ladder");
    let left = corner.x + draws.between(0.0, spacing.spare_width / 3.0);
    let mut top = corner.y + draws.between(0.0, spacing.spare_height);
    let mut slots = Vec::new();
    for pt in sizes {
        let em = pt * scale;
        // Browsers put baselines on whole pixels, so both captures do.
        let baseline = (top + draws.between(0.35, 0.65) * gap + ASCENT * em).round();
        let pen = left + draws.between(0.0, indent);
        let bounds = Rect::new(
            pen,
            baseline - ASCENT * em,
            pen + widest * em,
            baseline + DESCENT * em,
        );
        slots.push(Slot {
            pt,
            em,
            origin: Point::new(pen, baseline),
            bounds,
        });
        top += (ASCENT + DESCENT) * em + gap;
    }
    Ok(slots)
}

/// The spec's sizes, with as many at the needed size as it asks for, largest first.
fn ladder_sizes(spec: &Spec, need_pt: f64) -> Vec<f64> {
    let mut sizes = spec.sizes.clone();
    let present = sizes.iter().filter(|&&size| size == need_pt).count();
    let missing = spec.need_strings.saturating_sub(present);
    sizes.extend(std::iter::repeat_n(need_pt, missing));
    sizes.sort_by(|a, b| b.total_cmp(a));
    sizes
}

/// As many rows of the needed size as fit, within limits.
fn sizes_at_need(spec: &Spec, identity: &Identity) -> Vec<f64> {
    let mut sizes = vec![identity.need_pt; MOST_ROWS_AT_NEED];
    while sizes.len() > FEWEST_ROWS_AT_NEED && Spacing::of(&sizes, spec, identity).is_none() {
        sizes.pop();
    }
    sizes
}

fn unreadable_sizes(identity: &Identity) -> Vec<f64> {
    let tenths = (10.0 * UNREADABLE_EM_PX / identity.screen.scale()).floor();
    vec![tenths.max(1.0) / 10.0; identity.layout.unreadable_rows()]
}

fn widest_string_in_ems(spec: &Spec) -> f64 {
    let widest_glyph = spec
        .characters
        .iter()
        .map(|&character| spec.font.advance(character, 1.0))
        .fold(0.0, f64::max);
    widest_glyph * spec.length as f64
}

#[cfg(test)]
mod tests {
    use crate::screen::ScreenInternals;
    use proptest::prelude::*;

    use super::*;
    use crate::screen::Screen;

    /// The room that each marker, the code and each row of the ladder takes.
    fn boxes(layout: Layout, seed: u64, screen: Screen) -> Vec<Rect<Captured>> {
        let identity = Identity {
            layout,
            spec_id: 0,
            seed,
            screen,
            need_pt: 11.0,
        };
        let mut boxes = Frame::new(&identity).taken();
        let slots = ladder(&Spec::load("mixed").unwrap(), &identity).unwrap();
        boxes.extend(slots.iter().map(|slot| slot.bounds));
        boxes
    }

    fn sizes(layout: Layout, seed: u64, need_pt: f64) -> Vec<f64> {
        let identity = Identity {
            layout,
            spec_id: 0,
            seed,
            screen: Screen::default(),
            need_pt,
        };
        let slots = ladder(&Spec::load("digits").unwrap(), &identity).unwrap();
        slots.iter().map(|slot| slot.pt).collect()
    }

    #[test]
    fn in_a_shuffled_ladder_the_largest_row_is_as_often_in_each_place() {
        let mut times_in_place = [0; 9];
        for seed in 0..900 {
            let shuffled = sizes(Layout::Shuffled, seed, 11.0);
            assert_eq!(shuffled.iter().sum::<f64>(), 122.0);
            times_in_place[shuffled.iter().position(|&pt| pt == 26.0).unwrap()] += 1;
        }
        // Four standard deviations either side of 100.
        assert!(
            times_in_place
                .iter()
                .all(|times| (62..=138).contains(times)),
            "{times_in_place:?}"
        );
    }

    #[test]
    fn a_chart_at_the_needed_size_has_nine_rows_or_as_many_as_fit() {
        assert_eq!(sizes(Layout::AllAtNeed, 1, 11.0), [11.0; 9]);
        assert_eq!(sizes(Layout::AllAtNeed, 1, 60.0), [60.0; 5]);
    }

    proptest! {
        #[test]
        fn nothing_overlaps_or_leaves_the_screen(
            layout in prop::sample::select(&Layout::ALL[..]),
            seed: u64,
            preset in 0..100usize,
            wide: bool,
        ) {
            let names: Vec<String> = Screen::presets().into_keys().collect();
            let name = &names[preset % names.len()];
            let turn = if wide { "landscape" } else { "portrait" };
            let screen: Screen = format!("{name}-{turn}").parse().unwrap();
            let boxes = boxes(layout, seed, screen);
            for (index, one) in boxes.iter().enumerate() {
                prop_assert_eq!(one.intersection(&Rect::of(screen.pixels())), Some(*one));
                for other in &boxes[..index] {
                    prop_assert_eq!(one.intersection(other), None);
                }
            }
        }
    }
}
