//! Finds a chart's code in an image, in any of the eight upright orientations.

use std::collections::BTreeMap;

use image::{GrayImage, Luma};
use imageproc::contrast::{ThresholdType, threshold};
use imageproc::region_labelling::{Connectivity, connected_components};

use super::{Levels, sample};
use crate::target::code::{BITS, COLUMNS, Identity, ROWS, cell_of};
use crate::target::layout::Cells;
use optotype_base::error::Result;
use optotype_base::geom::{Delivered, Point, Rect, Transform};

/// Every combination of this many least certain cells is tried against the checksum.
const DOUBTFUL_CELLS: usize = 6;
const MAX_CANDIDATES: usize = 200;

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

/// The bounds of dark shapes that have a dark edge all round and light cells inside, largest first.
fn framed_boxes(grey: &GrayImage, cut: u8) -> Vec<Rect<Delivered>> {
    // imageproc's labelling needs more than one pixel, and no code fits in so few anyway.
    if grey.width().min(grey.height()) < ROWS as u32 {
        return Vec::new();
    }
    let labels = connected_components(
        &threshold(grey, cut, ThresholdType::BinaryInverted),
        Connectivity::Eight,
        Luma([0]),
    );
    let mut shapes: BTreeMap<u32, (Rect<Delivered>, f64)> = BTreeMap::new();
    for (y, row) in labels.chunks(grey.width() as usize).enumerate() {
        let (mut x, y) = (0.0, y as f64);
        for run in row.chunk_by(u32::eq) {
            let end = x + run.len() as f64;
            if run[0] != 0 {
                let (bounds, area) = shapes
                    .entry(run[0])
                    .or_insert((Rect::new(x, y, end, y), 0.0));
                *bounds = bounds.union(&Rect::new(x, y, end, y + 1.0));
                *area += end - x;
            }
            x = end;
        }
    }
    let is_framed = |bounds: &Rect<Delivered>| {
        let (inner, steps) = (
            bounds.grown(-bounds.width().min(bounds.height()) / 40.0 - 0.7),
            24,
        );
        let dark = (0..steps)
            .map(|step| f64::from(step) / f64::from(steps))
            .flat_map(|t| {
                let (x, y) = (
                    inner.left + t * inner.width(),
                    inner.top + t * inner.height(),
                );
                [
                    (x, inner.top),
                    (x, inner.bottom),
                    (inner.left, y),
                    (inner.right, y),
                ]
            });
        dark.filter(|&(x, y)| {
            sample(grey, x, y).is_some_and(|level| level <= f64::from(cut) + 20.0)
        })
        .count()
            >= 72
    };
    let mut boxes: Vec<Rect<Delivered>> = (shapes.into_values())
        .filter(|(bounds, area)| {
            let (width, height) = (bounds.width(), bounds.height());
            width.min(height) >= ROWS as f64
                && width.max(height) >= COLUMNS as f64
                && *area < 0.95 * width * height
        })
        .map(|(bounds, _)| bounds)
        .filter(is_framed)
        .collect();
    boxes.sort_by(|a, b| (b.width() * b.height()).total_cmp(&(a.width() * a.height())));
    boxes.truncate(MAX_CANDIDATES);
    boxes
}

/// Moves each edge to a fraction of a pixel, from how dark the pixels on either side of it are.
fn sharpen(grey: &GrayImage, outline: Rect<Delivered>) -> Rect<Delivered> {
    let mean_along = |at: f64, upright: bool| {
        let levels = (4..=28).map(|step| f64::from(step) / 32.0).map(|t| {
            let (x, y) = if upright {
                (at, outline.top + t * outline.height())
            } else {
                (outline.left + t * outline.width(), at)
            };
            sample(grey, x, y).unwrap_or(255.0)
        });
        levels.sum::<f64>() / 25.0
    };
    let edge = |at: f64, outward: f64, upright: bool| {
        let [deep, inside, outside, clear] =
            [-1.5, -0.5, 0.5, 1.5].map(|step| mean_along(at + outward * step, upright));
        let levels = Levels {
            black: deep.min(inside),
            white: clear.max(outside).max(inside + 1.0),
        };
        at + outward * (levels.darkness(inside) + levels.darkness(outside) - 1.0).clamp(-1.0, 1.0)
    };
    Rect::new(
        edge(outline.left, -1.0, true),
        edge(outline.top, -1.0, false),
        edge(outline.right, 1.0, true),
        edge(outline.bottom, 1.0, false),
    )
}

fn orientations(outline: Rect<Delivered>) -> impl Iterator<Item = Transform<Cells, Delivered>> {
    (0..8).map(move |variant| {
        let (x, width) = if variant & 1 == 0 {
            (outline.left, outline.width())
        } else {
            (outline.right, -outline.width())
        };
        let (y, height) = if variant & 2 == 0 {
            (outline.top, outline.height())
        } else {
            (outline.bottom, -outline.height())
        };
        let (columns, rows) = (COLUMNS as f64, ROWS as f64);
        Transform::from_matrix(if variant & 4 == 0 {
            [[width / columns, 0.0, x], [0.0, height / rows, y]]
        } else {
            [[0.0, width / rows, x], [height / columns, 0.0, y]]
        })
    })
}

fn read(grey: &GrayImage, placement: Transform<Cells, Delivered>) -> Option<Result<FoundCode>> {
    let level_at = |x: f64, y: f64| {
        let at = placement.apply(Point::new(x, y));
        sample(grey, at.x, at.y)
    };
    let cells: Vec<f64> = (0..BITS)
        .map(cell_of)
        .map(|(column, row)| level_at(column as f64 + 0.5, row as f64 + 0.5))
        .collect::<Option<_>>()?;
    let mut sorted = cells.clone();
    sorted.sort_by(f64::total_cmp);
    // About half the cells are dark, so the quartiles are a typical black and white.
    let levels = Levels {
        black: sorted[BITS / 4],
        white: sorted[3 * BITS / 4],
    };
    if levels.white - levels.black < 24.0 {
        return None;
    }
    let margin = |bit: usize| levels.darkness(cells[bit]) - 0.5;
    let mut doubtful: Vec<usize> = (0..BITS).collect();
    doubtful.sort_by(|&a, &b| margin(a).abs().total_cmp(&margin(b).abs()));
    let identity = (0..1u32 << DOUBTFUL_CELLS).find_map(|flips| {
        let mut bits: Vec<bool> = (0..BITS).map(|bit| margin(bit) > 0.0).collect();
        for (place, &bit) in doubtful[..DOUBTFUL_CELLS].iter().enumerate() {
            bits[bit] ^= flips >> place & 1 == 1;
        }
        Identity::from_bits(&bits)
    })?;
    Some(identity.map(|identity| FoundCode {
        identity,
        placement,
        levels,
    }))
}
