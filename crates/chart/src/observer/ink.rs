//! How much of a spec's ink each pixel of an image holds.

use image::{GrayImage, RgbImage};

use super::levels::Levels;
use crate::target::Spec;

pub struct InkedImage<'a> {
    pub pixels: &'a RgbImage,
    pub grey: &'a GrayImage,
    pub levels: Levels,
}

impl InkedImage<'_> {
    /// From 0 for the spec's paper to 1 for its ink; `None` outside the image.
    pub fn ink_at(&self, x: u32, y: u32, spec: &Spec) -> Option<f64> {
        if let (Some(ink), Some(paper)) = (spec.ink.grey_level(), spec.paper.grey_level()) {
            let level = self.as_drawn(self.grey.get_pixel_checked(x, y)?[0]);
            return Some((level - f64::from(paper)) / (f64::from(ink) - f64::from(paper)));
        }
        // Two colours may be equally bright, so the pixel is placed on the line between them.
        let pixel = self.pixels.get_pixel_checked(x, y)?;
        let mut along = 0.0;
        let mut length_squared = 0.0;
        for channel in 0..3 {
            let paper = f64::from(spec.paper.0[channel]);
            let towards_ink = f64::from(spec.ink.0[channel]) - paper;
            along += (self.as_drawn(pixel[channel]) - paper) * towards_ink;
            length_squared += towards_ink * towards_ink;
        }
        Some(along / length_squared)
    }

    /// Undoes what the path did to the chart's black and white.
    fn as_drawn(&self, level: u8) -> f64 {
        255.0 * (1.0 - self.levels.darkness(level.into()))
    }
}
