use image::{Rgb, RgbImage};
use libjpeg_turbo_rs::PixelFormat;
use proptest::prelude::*;
use proptest::sample::select;

use super::support::{instructions, lossless, scene};
use crate::encoding::write_jpeg;
use crate::jpeg::JpegRows;
use crate::pixels::size_of_image;
use crate::window::Window;
use crate::{Chroma, Filter};

fn jpeg_of(pixels: &RgbImage, quality: u8, chroma: Chroma) -> Vec<u8> {
    let encoded = write_jpeg(pixels, size_of_image(pixels), quality, chroma);
    encoded.unwrap().bytes.to_vec()
}

fn decodes_as_libjpeg_does(file: &[u8], plain: bool) -> bool {
    let mut window = Window::default();
    window.instructions = instructions(plain);
    let ours = JpegRows::open(file)
        .unwrap()
        .read_whole(&mut window)
        .unwrap();
    let theirs = libjpeg_turbo_rs::decompress_to(file, PixelFormat::Rgb).unwrap();
    *ours == *theirs.data
}

#[test]
fn flat_areas_that_differ_only_in_hue_are_kept_apart() {
    // Both have a luma of 76.
    let [grey, red] = [Rgb([76; 3]), Rgb([255, 0, 0])];
    let pixels = RgbImage::from_fn(160, 192, |_, y| if y < 96 { grey } else { red });
    for chroma in [Chroma::Quarter, Chroma::Half, Chroma::Full] {
        assert!(decodes_as_libjpeg_does(
            &jpeg_of(&pixels, 90, chroma),
            false
        ));
    }
}

#[test]
fn a_jpeg_that_lost_the_end_of_its_data_but_not_its_end_marker_is_refused() {
    let pixels = RgbImage::from_fn(90, 70, |x, y| Rgb([(x * y) as u8, x as u8, y as u8]));
    let progressive = libjpeg_turbo_rs::compress_progressive(
        &pixels,
        90,
        70,
        PixelFormat::Rgb,
        80,
        libjpeg_turbo_rs::Subsampling::S420,
    );
    for mut file in [jpeg_of(&pixels, 80, Chroma::Quarter), progressive.unwrap()] {
        let path = lossless(50, Filter::Lanczos);
        assert!(path.shrink(&file).is_ok());
        file.drain(file.len() - 60..file.len() - 2);
        assert!(
            path.shrink(&file)
                .unwrap_err()
                .to_string()
                .contains("damaged")
        );
    }
}

proptest! {
    #[test]
    fn our_decoder_gives_libjpegs_pixels(
        width in 5..260u32,
        height in 1..200u32,
        seed: u64,
        quality in 1..=100u8,
        chroma in select(&[Chroma::Quarter, Chroma::Half, Chroma::Full]),
        plain: bool,
    ) {
        let file = jpeg_of(&scene(width, height, seed), quality, chroma);
        prop_assert!(decodes_as_libjpeg_does(&file, plain));
    }

    /// JPEG has no checksum, so a changed bit may go unnoticed.
    #[test]
    fn a_cut_jpeg_is_refused_and_a_damaged_one_panics_nothing(
        seed: u64,
        share_before_damage in 0.0..1.0,
        damage: u8,
    ) {
        let mut file = jpeg_of(&scene(90, 70, seed), 80, Chroma::Quarter);
        let place = (share_before_damage * file.len() as f64) as usize;
        let path = lossless(50, Filter::Lanczos);
        prop_assert!(path.shrink(&file[..place]).is_err());
        file[place] = damage;
        if let Ok(sent) = path.shrink(&file) {
            prop_assert!(sent.size().long_edge() <= 50);
        }
    }
}
