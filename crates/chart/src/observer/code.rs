//! Reads a chart's code from an image, in any of the eight upright orientations.

use image::GrayImage;
use optotype_base::error::Result;
use optotype_base::geom::{Delivered, Point, Rect, Transform};

use super::levels::{Levels, sample};
use super::outline::{framed_boxes, sharpen};
use crate::target::code::{BITS, COLUMNS, Identity, ROWS, cell_of};
use crate::target::layout::Cells;

/// Every combination of this many least certain cells is tried against the checksum.
const DOUBTFUL_CELLS: usize = 6;
/// In grey levels, between a typical dark cell and a typical light one.
const LEAST_CONTRAST: f64 = 24.0;

pub struct FoundCode {
    pub identity: Identity,
    pub placement: Transform<Cells, Delivered>,
    pub levels: Levels,
}

pub fn find(grey: &GrayImage) -> Result<Option<FoundCode>> {
    // The later cuts are for a dimmed or washed-out chart.
    for cut in [128, 64, 192] {
        for outline in framed_boxes(grey, cut) {
            let outline = sharpen(grey, outline);
            if let Some(found) = orientations(outline).find_map(|placement| read(grey, placement)) {
                return found.map(Some);
            }
        }
    }
    Ok(None)
}

fn orientations(outline: Rect<Delivered>) -> impl Iterator<Item = Transform<Cells, Delivered>> {
    let columns = COLUMNS as f64;
    let rows = ROWS as f64;
    (0..8).map(move |variant| {
        let from_left = variant & 1 == 0;
        let from_top = variant & 2 == 0;
        let lying = variant & 4 == 0;
        let (x, width) = if from_left {
            (outline.left, outline.width())
        } else {
            (outline.right, -outline.width())
        };
        let (y, height) = if from_top {
            (outline.top, outline.height())
        } else {
            (outline.bottom, -outline.height())
        };
        Transform::from_matrix(if lying {
            [[width / columns, 0.0, x], [0.0, height / rows, y]]
        } else {
            [[0.0, width / rows, x], [height / columns, 0.0, y]]
        })
    })
}

/// `None` if no code lies there; an error if one does that this release cannot use.
fn read(grey: &GrayImage, placement: Transform<Cells, Delivered>) -> Option<Result<FoundCode>> {
    let mut cells = Vec::with_capacity(BITS);
    for (column, row) in (0..BITS).map(cell_of) {
        let centre = placement.apply(Point::new(column as f64 + 0.5, row as f64 + 0.5));
        cells.push(sample(grey, centre.x, centre.y)?);
    }
    let levels = typical_levels(&cells);
    if levels.white - levels.black < LEAST_CONTRAST {
        return None;
    }
    let margins: Vec<f64> = cells
        .iter()
        .map(|&level| levels.darkness(level) - 0.5)
        .collect();
    let identity = decode(&margins)?;
    Some(identity.map(|identity| FoundCode {
        identity,
        placement,
        levels,
    }))
}

/// About half the cells are dark, so the quartiles are a typical black and white.
fn typical_levels(cells: &[f64]) -> Levels {
    let mut sorted = cells.to_vec();
    sorted.sort_by(f64::total_cmp);
    Levels {
        black: sorted[BITS / 4],
        white: sorted[3 * BITS / 4],
    }
}

/// A cell's margin is positive if it is dark, and near zero if that is in doubt.
fn decode(margins: &[f64]) -> Option<Result<Identity>> {
    let mut doubtful: Vec<usize> = (0..BITS).collect();
    doubtful.sort_by(|&a, &b| margins[a].abs().total_cmp(&margins[b].abs()));
    doubtful.truncate(DOUBTFUL_CELLS);
    (0..1u32 << DOUBTFUL_CELLS).find_map(|flips| {
        let mut bits: Vec<bool> = margins.iter().map(|&margin| margin > 0.0).collect();
        for (place, &bit) in doubtful.iter().enumerate() {
            bits[bit] ^= flips >> place & 1 == 1;
        }
        Identity::from_bits(&bits)
    })
}
