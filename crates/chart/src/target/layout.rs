//! Where everything on a chart goes. It holds no strings, so the pixel observer may see it.
//!
//! Charts are rebuilt from their code: changing any number here needs a new chart version.

use super::chart::Marker;
use super::code::{COLUMNS, Identity, ROWS};
use super::spec::Spec;
use optotype_base::error::{Result, reject};
use optotype_base::geom::{Captured, Point, Rect, Transform};
use optotype_base::seeded::Draws;

/// No A or I, which are words, and no X or Y, which are axes.
pub const LABELS: &str = "BCDEFGHJKLMNPRSTUW";
/// The white surround of a marker, in radii.
pub const HALO: f64 = 1.45;
/// The white surround of the code, in cells.
pub const QUIET_CELLS: f64 = 1.5;

/// The room that a row takes above and below its baseline, in ems.
const ASCENT: f64 = 0.9;
const DESCENT: f64 = 0.25;
const WIDEST_GAP_PT: f64 = 32.0;

type Span = (f64, f64);
const NEAR: Span = (0.06, 0.09);
const FAR: Span = (0.91, 0.94);
const END_ROW: &[Span] = &[NEAR, (0.27, 0.43), (0.57, 0.73), FAR];
const FULL_ROW: &[Span] = &[NEAR, (0.3, 0.7), FAR];
/// Each row of markers: its span along the long side, and each marker's span along the short side.
const MARKER_ROWS: [(Span, &[Span]); 6] = [
    ((0.03, 0.06), END_ROW),
    ((0.13, 0.18), FULL_ROW),
    ((0.28, 0.38), &[NEAR, FAR]),
    ((0.47, 0.57), &[NEAR, FAR]),
    ((0.68, 0.73), FULL_ROW),
    ((0.94, 0.97), END_ROW),
];
/// Inside the middle four fifths, which no crop of a tenth reaches.
const LADDER_ZONE: (Span, Span) = ((0.22, 0.64), (0.16, 0.84));
const CODE_CENTRE: (f64, f64) = (0.825, 0.5);

/// The code's own coordinates, in cells.
#[derive(Clone, Copy, Debug)]
pub enum Cells {}

/// Where markers and code go. It does not depend on the spec.
#[derive(Clone, Debug)]
pub struct Frame {
    pub markers: Vec<Marker<Captured>>,
    pub radius: f64,
    pub code: Transform<Cells, Captured>,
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
        // Sized by the long edge, which is what paths limit; on very narrow screens the short edge binds.
        let unit = f64::from(size.long_edge()).min(2.25 * f64::from(size.short_edge()));
        let mut draws = Draws::new(identity.seed, "markers");
        let mut spots = Vec::new();
        for (along, row) in MARKER_ROWS {
            for across in row {
                let spot = place(
                    identity,
                    draws.between(along.0, along.1),
                    draws.between(across.0, across.1),
                );
                spots.push(Point::new(spot.x.round(), spot.y.round()));
            }
        }
        draws.shuffle(&mut spots);
        let markers = LABELS
            .chars()
            .zip(spots)
            .map(|(label, at)| Marker {
                label: label.into(),
                at,
            })
            .collect();

        let cell = (unit / 100.0).floor();
        let centre = place(identity, CODE_CENTRE.0, CODE_CENTRE.1);
        let (x, y) = (centre.x.round(), centre.y.round());
        let (half_length, half_depth) = (cell * (COLUMNS / 2) as f64, cell * (ROWS / 2) as f64);
        let code = Transform::from_matrix(if size.width > size.height {
            [[0.0, cell, x - half_depth], [-cell, 0.0, y + half_length]]
        } else {
            [[cell, 0.0, x - half_length], [0.0, cell, y - half_depth]]
        });
        Self {
            markers,
            radius: unit / 60.0,
            code,
        }
    }

    pub fn code_bounds(&self, margin_cells: f64) -> Rect<Captured> {
        self.code
            .apply_rect(&Rect::new(0.0, 0.0, COLUMNS as f64, ROWS as f64).grown(margin_cells))
    }
}

/// The ladder's rows, largest first.
pub fn ladder(spec: &Spec, identity: &Identity) -> Result<Vec<Slot>> {
    let mut sizes = spec.sizes.clone();
    let present = sizes
        .iter()
        .filter(|&&size| size == identity.need_pt)
        .count();
    sizes.extend((present..spec.need_strings).map(|_| identity.need_pt));
    sizes.sort_by(|a, b| b.total_cmp(a));

    let scale = identity.screen.scale();
    let (along, across) = LADDER_ZONE;
    let (start, end) = (
        place(identity, along.0, across.0),
        place(identity, along.1, across.1),
    );
    let widest = spec
        .characters
        .iter()
        .map(|&c| spec.font.advance(c, 1.0))
        .fold(0.0, f64::max)
        * spec.length as f64;
    let (rows, total_height) = (
        sizes.len() as f64,
        sizes.iter().sum::<f64>() * scale * (ASCENT + DESCENT),
    );
    // Even gaps, as wide as fit: small models skip rows that are crowded, however legible.
    let gap = ((0.92 * (end.y - start.y) - total_height) / rows).min(WIDEST_GAP_PT * scale);
    let indent = 0.15 * sizes[0] * scale;
    let spare_width = end.x - start.x - widest * sizes[0] * scale - indent;
    if gap < 2.0 || spare_width < 0.0 {
        reject!(
            "a ladder of {} rows up to {} pt does not fit on a {} screen; use a smaller --need, a larger screen, \
             or a spec with fewer sizes or shorter strings",
            sizes.len(),
            sizes[0],
            identity.screen
        );
    }

    let mut draws = Draws::new(identity.seed, "ladder");
    let left = start.x + draws.between(0.0, spare_width / 3.0);
    let mut top = start.y + draws.between(0.0, end.y - start.y - total_height - rows * gap);
    let slots = sizes.into_iter().map(|pt| {
        let em = pt * scale;
        let baseline = top + draws.between(0.35, 0.65) * gap + ASCENT * em;
        // Browsers put baselines on whole pixels, so both captures do.
        let origin = Point::new(left + draws.between(0.0, indent), baseline.round());
        top += (ASCENT + DESCENT) * em + gap;
        let bounds = Rect::new(
            origin.x,
            origin.y - ASCENT * em,
            origin.x + widest * em,
            origin.y + DESCENT * em,
        );
        Slot {
            pt,
            em,
            origin,
            bounds,
        }
    });
    Ok(slots.collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::screen::Screen;

    proptest! {
        #[test]
        fn nothing_overlaps_or_leaves_the_screen(seed: u64, preset in 0..100usize, wide: bool) {
            let names: Vec<String> = Screen::presets().into_keys().collect();
            let turn = if wide { "landscape" } else { "portrait" };
            let screen: Screen = format!("{}-{turn}", names[preset % names.len()]).parse().unwrap();
            let identity = Identity { layout: crate::target::Layout::First, spec_id: 0, seed, screen, need_pt: 11.0 };
            let frame = Frame::new(&identity);
            let mut boxes: Vec<_> = (frame.markers.iter())
                .map(|m| Rect::new(m.at.x, m.at.y, m.at.x, m.at.y).grown(HALO * frame.radius))
                .collect();
            boxes.push(frame.code_bounds(QUIET_CELLS));
            boxes.extend(ladder(&Spec::load("mixed").unwrap(), &identity).unwrap().iter().map(|slot| slot.bounds));
            for (index, one) in boxes.iter().enumerate() {
                prop_assert_eq!(one.intersection(&Rect::of(screen.pixels())), Some(*one));
                prop_assert!(boxes[..index].iter().all(|other| one.intersection(other).is_none()));
            }
        }
    }
}
