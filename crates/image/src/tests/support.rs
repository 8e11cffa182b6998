//! Images, files and paths for the tests.

use std::io::Write;

use image::{DynamicImage, Rgb, RgbImage};
use optotype_base::seeded::Draws;
use png::ColorType;

use crate::encoding::write_jpeg;
use crate::pixels::size_of_image;
use crate::vectors::Instructions;
use crate::{Chroma, Filter, Format, ImagePath, Shrunk, decode};

pub const ROW_FILTERS: [png::Filter; 6] = {
    use png::Filter::*;
    [NoFilter, Sub, Up, Avg, Paeth, Adaptive]
};

pub fn instructions(plain: bool) -> Instructions {
    if plain {
        Instructions::Plain
    } else {
        let best = Instructions::default();
        // Every 64-bit ARM has NEON, so a run under an emulator must not pass without it.
        assert!(!(cfg!(target_arch = "aarch64") && matches!(best, Instructions::Plain)));
        best
    }
}

pub fn lossless(edge: u32, filter: Filter) -> ImagePath {
    ImagePath {
        max_edge: Some(edge),
        filter,
        format: Format::Png,
        ..ImagePath::default()
    }
}

pub fn jpeg_of(pixels: &RgbImage, quality: u8, chroma: Chroma) -> Vec<u8> {
    let encoded = write_jpeg(pixels, size_of_image(pixels), quality, chroma);
    encoded.unwrap().bytes.to_vec()
}

pub fn pixels_of(sent: &Shrunk) -> RgbImage {
    let (pixels, _) = decode(sent.bytes()).unwrap();
    pixels
}

#[derive(Clone, Copy, PartialEq)]
enum Patch {
    LonePixel,
    Noise,
    Stripes,
    Flat,
}

/// Flat boxes, stripes, noise and lone pixels, so that every short cut is both taken and just
/// missed.
pub fn scene(width: u32, height: u32, seed: u64) -> RgbImage {
    const BACKGROUNDS: [[u8; 3]; 3] = [[0; 3], [255; 3], [9, 120, 200]];
    let mut draws = Draws::new(seed, "scene");
    let background = BACKGROUNDS[draws.below(BACKGROUNDS.len())];
    let mut pixels = RgbImage::from_pixel(width, height, Rgb(background));
    for _ in 0..draws.below(14) {
        paint_patch(&mut pixels, &mut draws);
    }
    pixels
}

fn paint_patch(pixels: &mut RgbImage, draws: &mut Draws) {
    use Patch::*;
    let (width, height) = pixels.dimensions();
    let left = draws.below(width as usize) as u32;
    let top = draws.below(height as usize) as u32;
    let patch = [LonePixel, Noise, Stripes, Flat, Flat][draws.below(5)];
    let colour = any_colour(draws);
    let mut right = left + 1;
    let mut bottom = top + 1;
    if patch != LonePixel {
        right += draws.below(width as usize) as u32;
        bottom += draws.below(height as usize) as u32;
    }
    for y in top..bottom.min(height) {
        for x in left..right.min(width) {
            pixels[(x, y)] = match patch {
                Noise => any_colour(draws),
                Stripes => Rgb([(x % 2 * 255) as u8; 3]),
                LonePixel | Flat => colour,
            };
        }
    }
}

fn any_colour(draws: &mut Draws) -> Rgb<u8> {
    Rgb(std::array::from_fn(|_| draws.below(256) as u8))
}

/// How the `png` crate is to write a file.
#[derive(Clone, Copy, Debug)]
pub struct PngStyle {
    pub has_alpha: bool,
    pub row_filter: png::Filter,
    pub chunk_bytes: usize,
}

impl PngStyle {
    pub fn write(self, pixels: &RgbImage) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, pixels.width(), pixels.height());
        encoder.set_filter(self.row_filter);
        let data = if self.has_alpha {
            encoder.set_color(ColorType::Rgba);
            DynamicImage::from(pixels.clone()).into_rgba8().into_raw()
        } else {
            encoder.set_color(ColorType::Rgb);
            pixels.to_vec()
        };
        let mut writer = encoder.write_header().unwrap();
        let mut stream = writer.stream_writer_with_size(self.chunk_bytes).unwrap();
        stream.write_all(&data).unwrap();
        stream.finish().unwrap();
        writer.finish().unwrap();
        file
    }
}
