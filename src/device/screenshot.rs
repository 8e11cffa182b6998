//! A screenshot as the device sent it, so that it can be decoded while the device does something else.

use image::RgbImage;

use crate::error::{Error, Result};
use crate::imaging::decode;
use crate::screen::Screen;

pub struct Screenshot {
    pub(super) file: Vec<u8>,
    pub(super) screen: Screen,
    /// The device's own time for it.
    pub seconds: f64,
}

impl Screenshot {
    pub fn pixels(&self) -> Result<RgbImage> {
        let (pixels, info) = decode(&self.file)
            .map_err(|error| Error::Unavailable(format!("the browser's screenshot is unusable: {error}")))?;
        let wanted = self.screen.pixels();
        if info.size == wanted {
            return Ok(pixels);
        }
        // A viewport is a whole number of points, so at a fractional scale it overhangs the screen a little.
        let overhangs =
            |got: u32, wanted: u32| (0.0..=self.screen.scale().ceil()).contains(&(f64::from(got) - f64::from(wanted)));
        if !overhangs(info.size.width, wanted.width) || !overhangs(info.size.height, wanted.height) {
            return Err(Error::Unavailable(format!("the browser captured {} for a screen of {wanted}", info.size)));
        }
        Ok(image::imageops::crop_imm(&pixels, 0, 0, wanted.width, wanted.height).to_image())
    }
}
