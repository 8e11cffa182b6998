//! The arithmetic by which providers resize an image, each with its own rounding.

use optotype_base::geom::Size;

pub const CLAUDE_PATCH: u32 = 28;
pub const OPENAI_PATCH: u32 = 32;

/// A product that should be whole must not gain or lose one to floating point.
pub const ROUNDING_NOISE: f64 = 1e-9;

/// How many squares of `side` cover an image.
pub fn patches(size: Size, side: u32) -> u64 {
    u64::from(size.width.div_ceil(side)) * u64::from(size.height.div_ceil(side))
}

/// An image's tokens where no rule is known: Claude's, which is the densest common encoding.
pub fn rough_tokens(size: Size) -> u64 {
    patches(size, CLAUDE_PATCH)
}

fn scaled(size: Size, ratio: f64, round: fn(f64) -> f64) -> Size {
    size.sides()
        .map(|side| round(side * ratio).max(1.0) as u32)
        .into()
}

fn floor(value: f64) -> f64 {
    (value + ROUNDING_NOISE).floor()
}

pub fn within_edge(size: Size, edge: u16) -> Size {
    let ratio = f64::from(edge) / f64::from(size.long_edge());
    scaled(size, ratio.min(1.0), f64::round)
}

/// OpenAI's: shrinks to the budget's area, and then on to a whole number of patches on one side.
pub fn within_patches(size: Size, budget: u16) -> Size {
    if patches(size, OPENAI_PATCH) <= budget.into() {
        return size;
    }
    let patch = f64::from(OPENAI_PATCH);
    let ratio = (patch * patch * f64::from(budget) / size.area() as f64).sqrt();
    let [across, down] = size
        .sides()
        .map(|side| side * ratio / patch)
        .map(|count| floor(count).max(1.0) / count);
    scaled(size, ratio * across.min(down), floor)
}

/// OpenAI's, before it cuts tiles: a long edge within 2048, and then a short one within 768.
pub fn before_tiling(size: Size) -> Size {
    let size = within_edge(size, 2048);
    let ratio = 768.0 / f64::from(size.short_edge());
    scaled(size, ratio.min(1.0), floor)
}

/// Gemini's: a small image is one tile, and otherwise a tile is two thirds of the short edge.
pub fn gemini_tiles(size: Size) -> u64 {
    if size.long_edge() <= 384 {
        return 1;
    }
    patches(size, (size.short_edge() * 2 / 3).max(1))
}

/// Qwen's: each side becomes a multiple of `factor`, and the area stays within bounds.
pub fn smart_resize(size: Size, factor: f64, min_pixels: f64, max_pixels: f64) -> Size {
    let snap = |ratio: f64, round: fn(f64) -> f64| {
        let steps = size.sides().map(|side| round(side * ratio / factor));
        Size::from(steps.map(|steps| (steps.max(1.0) * factor) as u32))
    };
    let area = size.area() as f64;
    let nearest = snap(1.0, f64::round_ties_even);
    let nearest_area = nearest.area() as f64;
    if nearest_area > max_pixels {
        snap((max_pixels / area).sqrt(), floor)
    } else if nearest_area < min_pixels {
        snap((min_pixels / area).sqrt(), f64::ceil)
    } else {
        nearest
    }
}

/// Gemma 4's: grows or shrinks to the budget's area, and then each side drops to whole squares.
pub fn fill_grid(size: Size, factor: f64, max_tokens: f64) -> Size {
    let squares_per_pixel = (max_tokens / size.area() as f64).sqrt();
    size.sides()
        // A sliver keeps one row of squares, which must itself stay within the budget.
        .map(|side| floor(side * squares_per_pixel).clamp(1.0, max_tokens))
        .map(|squares| (squares * factor) as u32)
        .into()
}
