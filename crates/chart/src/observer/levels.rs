//! Grey levels: reading them between pixels, and judging them against the chart's black and white.

use image::{GrayImage, RgbImage};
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

/// The levels of `image`'s `grayscale`, without its checks on every pixel.
pub fn grey_of(pixels: &RgbImage) -> GrayImage {
    let level = |&[red, green, blue]: &[u8; 3]| {
        let weighted = 2126 * u32::from(red) + 7152 * u32::from(green) + 722 * u32::from(blue);
        (weighted / 10_000) as u8
    };
    let width = pixels.width() as usize;
    let mut levels = Vec::with_capacity(pixels.len() / 3);
    let mut above: &[u8] = &[];
    for row in pixels.chunks(3 * width.max(1)) {
        // Many of a screenshot's rows are the same as the one above.
        if row == above {
            levels.extend_from_within(levels.len() - width..);
        } else {
            levels.extend(row.as_chunks().0.iter().map(level));
        }
        above = row;
    }
    GrayImage::from_raw(pixels.width(), pixels.height(), levels).expect("a level a pixel")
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

#[cfg(test)]
mod tests {
    use image::imageops::grayscale;
    use optotype_base::seeded::Draws;

    use super::*;

    #[test]
    fn greys_are_those_of_the_image_crate() {
        let mut draws = Draws::new(1, "colours");
        let mut pixels = RgbImage::new(301, 200);
        pixels.fill_with(|| draws.below(256) as u8);
        pixels[(0, 0)].0 = [255; 3];
        <[u8]>::copy_within(&mut pixels, ..3 * 301, 3 * 301);
        assert_eq!(*grey_of(&pixels), *grayscale(&pixels));
    }
}
