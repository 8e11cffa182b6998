//! Finds the dark frames in an image that could be a chart's code.

use image::GrayImage;
use optotype_base::geom::{Delivered, Rect};

use super::levels::{Levels, sample};
use super::shapes::{Shape, dark_shapes};
use crate::target::code::ROWS;
use crate::target::tiles;

const MAX_CANDIDATES: usize = 300;
const SAMPLES_PER_SIDE: usize = 24;

/// It has a pixel for each cell of the code, or two for each of a tile, and is not solid.
fn could_hold_cells(shape: &Shape) -> bool {
    let width = shape.bounds().width();
    let height = shape.bounds().height();
    let large_enough =
        width.min(height) >= ROWS as f64 && width.max(height) >= 2.0 * tiles::SIDE as f64;
    large_enough && f64::from(shape.area) < 0.95 * width * height
}

/// The bounds of dark shapes that have a dark edge all round and light cells inside, largest first.
pub fn framed_boxes(grey: &GrayImage, cut: u8) -> Vec<Rect<Delivered>> {
    let is_wanted =
        |shape: &Shape| could_hold_cells(shape) && is_framed(grey, &shape.bounds(), cut);
    let mut boxes = Vec::from_iter(dark_shapes(grey, cut, is_wanted).iter().map(Shape::bounds));
    let area = |bounds: &Rect<Delivered>| bounds.width() * bounds.height();
    boxes.sort_by(|a, b| area(b).total_cmp(&area(a)));
    boxes.truncate(MAX_CANDIDATES);
    boxes
}

/// Whether three quarters of the points just inside the bounds are dark.
fn is_framed(grey: &GrayImage, bounds: &Rect<Delivered>, cut: u8) -> bool {
    let inner = bounds.grown(-bounds.width().min(bounds.height()) / 40.0 - 0.7);
    let lightest = f64::from(cut) + 20.0;
    let mut dark = 0;
    for step in 0..SAMPLES_PER_SIDE {
        let share = step as f64 / SAMPLES_PER_SIDE as f64;
        let x = inner.left + share * inner.width();
        let y = inner.top + share * inner.height();
        for (x, y) in [
            (x, inner.top),
            (x, inner.bottom),
            (inner.left, y),
            (inner.right, y),
        ] {
            if sample(grey, x, y).is_some_and(|level| level <= lightest) {
                dark += 1;
            }
        }
    }
    dark >= 3 * SAMPLES_PER_SIDE
}

#[derive(Clone, Copy)]
enum Side {
    Left,
    Top,
    Right,
    Bottom,
}

/// Moves each edge to a fraction of a pixel, from how dark the pixels on either side of it are.
pub fn sharpen(grey: &GrayImage, outline: Rect<Delivered>) -> Rect<Delivered> {
    let edge = |side| sharp_edge(grey, &outline, side);
    Rect::new(
        edge(Side::Left),
        edge(Side::Top),
        edge(Side::Right),
        edge(Side::Bottom),
    )
}

fn sharp_edge(grey: &GrayImage, outline: &Rect<Delivered>, side: Side) -> f64 {
    let (edge, outward) = match side {
        Side::Left => (outline.left, -1.0),
        Side::Top => (outline.top, -1.0),
        Side::Right => (outline.right, 1.0),
        Side::Bottom => (outline.bottom, 1.0),
    };
    let level_beyond = |pixels: f64| mean_along(grey, outline, side, edge + outward * pixels);
    let deep = level_beyond(-1.5);
    let inside = level_beyond(-0.5);
    let outside = level_beyond(0.5);
    let clear = level_beyond(1.5);
    let levels = Levels {
        black: deep.min(inside),
        white: clear.max(outside).max(inside + 1.0),
    };
    let shift = levels.darkness(inside) + levels.darkness(outside) - 1.0;
    edge + outward * shift.clamp(-1.0, 1.0)
}

/// The mean level on a line through `at`, beside the middle three quarters of a side.
fn mean_along(grey: &GrayImage, outline: &Rect<Delivered>, side: Side, at: f64) -> f64 {
    let levels = (4..29).map(|step| {
        let share = f64::from(step) / 32.0;
        let level = match side {
            Side::Left | Side::Right => sample(grey, at, outline.top + share * outline.height()),
            Side::Top | Side::Bottom => sample(grey, outline.left + share * outline.width(), at),
        };
        level.unwrap_or(255.0)
    });
    let count = levels.len() as f64;
    levels.sum::<f64>() / count
}
