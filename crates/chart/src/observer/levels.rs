//! Grey levels: reading them between pixels, and judging them against the chart's black and white.

use image::GrayImage;
use optotype_base::geom::{Delivered, Rect, Size};

/// The grey levels that the chart's black and white arrived as.
#[derive(Clone, Copy, Debug)]
pub struct Levels {
    pub black: f64,
    pub white: f64,
}

impl Levels {
    /// 0 for the chart's white and 1 for its black.
    pub fn darkness(self, level: f64) -> f64 {
        (self.white - level) / (self.white - self.black)
    }
}

pub fn bounds_of(grey: &GrayImage) -> Rect<Delivered> {
    Rect::of(Size::new(grey.width(), grey.height()))
}

/// The level at a continuous position, interpolated; `None` outside the image.
pub fn sample(grey: &GrayImage, x: f64, y: f64) -> Option<f64> {
    let width = f64::from(grey.width());
    let height = f64::from(grey.height());
    if !(0.0..=width).contains(&x) || !(0.0..=height).contains(&y) {
        return None;
    }
    let level_at = |x: f64, y: f64| {
        let column = x.min(width - 1.0) as u32;
        let row = y.min(height - 1.0) as u32;
        f64::from(grey[(column, row)][0])
    };
    // A pixel's level belongs to its centre.
    let x = (x - 0.5).max(0.0);
    let y = (y - 0.5).max(0.0);
    let above = between(level_at(x, y), level_at(x + 1.0, y), x.fract());
    let below = between(level_at(x, y + 1.0), level_at(x + 1.0, y + 1.0), x.fract());
    Some(between(above, below, y.fract()))
}

fn between(from: f64, to: f64, share: f64) -> f64 {
    from + share * (to - from)
}
