//! Saves a simulated stack's screenshot.

use image::RgbImage;
use libjpeg_turbo_rs::{PixelFormat, Subsampling, compress};
use optotype_image::encode_png_quickly;

/// A JPEG of that quality, or else a PNG.
pub fn saved(pixels: &RgbImage, quality: Option<u8>) -> Vec<u8> {
    let Some(quality) = quality else {
        return encode_png_quickly(pixels).bytes.to_vec();
    };
    let [width, height] = [pixels.width(), pixels.height()].map(|side| side as usize);
    compress(
        pixels,
        width,
        height,
        PixelFormat::Rgb,
        quality,
        Subsampling::S420,
    )
    .unwrap()
}
