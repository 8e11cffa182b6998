//! Where the brightness changes sharply, whichever way.

use image::GrayImage;

/// The least step between neighbouring pixels that is an edge.
const FAINTEST: u8 = 10;
/// A step is no edge beside one this many times larger: it is JPEG's ringing, or a tinted box.
const MASKING: u8 = 4;
/// Steps mask one another within their own square of this side, and the eight around it.
const TILE: usize = 4;
/// An edge that runs straight for this many pixels belongs to a rule or a box.
const RULE: usize = 90;

#[derive(Clone, Copy, PartialEq)]
pub enum Pixel {
    Flat,
    /// It differs from the pixel to its left or the one above it.
    Edge,
    /// Part of a long, straight edge.
    Rule,
}

/// Row by row.
pub fn find(grey: &GrayImage) -> Vec<Pixel> {
    let width = grey.width() as usize;
    let steps = steps(grey, width);
    let thresholds = thresholds(&steps, width);
    let mut edges = vec![Pixel::Flat; steps.len()];
    for (y, (row, steps)) in edges.chunks_mut(width).zip(steps.chunks(width)).enumerate() {
        for ((edge, step), least) in row.iter_mut().zip(steps).zip(&thresholds[y / TILE]) {
            *edge = if step >= least {
                Pixel::Edge
            } else {
                Pixel::Flat
            };
        }
    }
    mark_upright_rules(&mut edges, width);
    edges.chunks_mut(width).for_each(mark_level_rules);
    edges
}

fn steps(grey: &[u8], width: usize) -> Vec<u8> {
    let mut steps = vec![0; grey.len()];
    let rows = grey.chunks(width).zip(grey.chunks(width).skip(1));
    for (steps, (above, row)) in steps.chunks_mut(width).skip(1).zip(rows) {
        let neighbours = row.iter().zip(&above[1..]);
        for ((step, here), (left, above)) in steps[1..].iter_mut().zip(&row[1..]).zip(neighbours) {
            *step = here.abs_diff(*left).max(here.abs_diff(*above));
        }
    }
    steps
}

/// For each row of tiles, the least step that is an edge in each column of pixels.
fn thresholds(steps: &[u8], width: usize) -> Vec<Vec<u8>> {
    let of_band = |band: usize| {
        let rows = steps
            .chunks(width)
            .take((band + 2) * TILE)
            .skip(band.saturating_sub(1) * TILE);
        let mut largest = vec![0; width];
        for row in rows {
            for (largest, step) in largest.iter_mut().zip(row) {
                *largest = *step.max(largest);
            }
        }
        let mut thresholds = vec![0; width];
        for (tile, thresholds) in thresholds.chunks_mut(TILE).enumerate() {
            let near = &largest[tile.saturating_sub(1) * TILE..((tile + 2) * TILE).min(width)];
            let largest = near.iter().fold(0, |a, &b| b.max(a));
            thresholds.fill(FAINTEST.max(largest / MASKING));
        }
        thresholds
    };
    (0..(steps.len() / width).div_ceil(TILE))
        .map(of_band)
        .collect()
}

/// Frees text from its underline.
fn mark_level_rules(row: &mut [Pixel]) {
    for run in row.split_mut(|&pixel| pixel == Pixel::Flat) {
        if run.len() >= RULE {
            run.fill(Pixel::Rule);
        }
    }
}

/// Frees text that touches a table's border or a plot's axis.
fn mark_upright_rules(edges: &mut [Pixel], width: usize) {
    let mut lengths = vec![0_u8; width];
    for y in 0..edges.len() / width {
        for (length, &pixel) in lengths.iter_mut().zip(&edges[y * width..]) {
            *length = length.saturating_add(1) * u8::from(pixel == Pixel::Edge);
        }
        for (x, &length) in lengths.iter().enumerate() {
            if usize::from(length) == RULE {
                (y + 1 - RULE..y).for_each(|y| edges[y * width + x] = Pixel::Rule);
            }
            if usize::from(length) >= RULE {
                edges[y * width + x] = Pixel::Rule;
            }
        }
    }
}
