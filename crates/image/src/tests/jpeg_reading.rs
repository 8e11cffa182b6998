use image::{Rgb, RgbImage};
use libjpeg_turbo_rs::{Decoder, PixelFormat, ScalingFactor};
use proptest::prelude::*;
use proptest::sample::select;

use super::support::{instructions, jpeg_of, lossless, scene};
use crate::jpeg::{JpegFile, JpegRows};
use crate::window::Window;
use crate::{Chroma, Filter, Fit, ImagePath, PathInternals, Shrinker, decode, sweep_pixels};

fn progressive_jpeg_of(pixels: &RgbImage) -> Vec<u8> {
    let [width, height] = [pixels.width(), pixels.height()].map(|side| side as usize);
    let chroma = libjpeg_turbo_rs::Subsampling::S420;
    libjpeg_turbo_rs::compress_progressive(pixels, width, height, PixelFormat::Rgb, 80, chroma)
        .unwrap()
}

fn by_libjpeg(file: &[u8], scale: u32) -> RgbImage {
    let mut decoder = Decoder::new(file).unwrap();
    decoder.set_scale(ScalingFactor::try_new(1, scale).unwrap());
    let image = decoder.decode_image().unwrap();
    RgbImage::from_raw(image.width as u32, image.height as u32, image.data).unwrap()
}

fn by_us(file: &[u8], scale: u32, plain: bool) -> RgbImage {
    let mut window = Window::default();
    window.instructions = instructions(plain);
    let file = JpegFile::parse(file).unwrap();
    JpegRows::new(&file, scale).read_whole(&mut window).unwrap()
}

#[test]
fn flat_areas_that_differ_only_in_hue_are_kept_apart() {
    // Both have a luma of 76.
    let [grey, red] = [Rgb([76; 3]), Rgb([255, 0, 0])];
    let pixels = RgbImage::from_fn(160, 192, |_, y| if y < 96 { grey } else { red });
    for chroma in [Chroma::Quarter, Chroma::Half, Chroma::Full] {
        let file = jpeg_of(&pixels, 90, chroma);
        assert!(by_us(&file, 1, false) == by_libjpeg(&file, 1));
    }
}

#[test]
fn a_jpeg_that_lost_the_end_of_its_data_but_not_its_end_marker_is_refused() {
    let pixels = RgbImage::from_fn(90, 70, |x, y| Rgb([(x * y) as u8, x as u8, y as u8]));
    for mut file in [
        jpeg_of(&pixels, 80, Chroma::Quarter),
        progressive_jpeg_of(&pixels),
    ] {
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

#[test]
fn any_jpeg_has_the_general_decoders_pixels_even_with_spare_bytes_between_its_segments() {
    let pixels = scene(90, 70, 3);
    for file in [
        jpeg_of(&pixels, 80, Chroma::Half),
        progressive_jpeg_of(&pixels),
    ] {
        let expected = image::load_from_memory(&file).unwrap().into_rgb8();
        let first_table = file.windows(2).position(|pair| pair == [0xFF, 0xDB]);
        let (before, after) = file.split_at(first_table.unwrap());
        for file in [&file, &[before, b"spare bytes", after].concat()] {
            assert!(decode(file).unwrap().0 == expected);
        }
    }
}

#[test]
fn a_thumbnail_is_made_from_a_draft_unless_the_path_is_of_an_earlier_edition() {
    let file = jpeg_of(&scene(256, 192, 3), 90, Chroma::Quarter);
    let thumbnail = |edge| ImagePath {
        fit: Fit::Thumbnail,
        ..lossless(edge, Filter::Bicubic)
    };
    // Each with the scale that leaves the short side twice the edge.
    let cases = [
        (thumbnail(52), 1),
        (thumbnail(48), 2),
        (thumbnail(24), 4),
        (thumbnail(4), 8),
        (thumbnail(24).without_drafts(), 1),
        (lossless(24, Filter::Bicubic), 1),
    ];
    let swept = Shrinker::new().sweep(&cases.map(|case| case.0), &file);
    for (sent, (path, scale)) in swept.unwrap().iter().zip(cases) {
        let expected = sweep_pixels(&[path], &by_libjpeg(&file, scale)).unwrap();
        assert!(sent.bytes() == expected[0].bytes(), "{path}");
        assert_eq!(sent.transform().gains()[0], sent.size().sides()[0] / 256.0);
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
        scale in select(&[1, 1, 1, 2, 4, 8]),
        plain: bool,
    ) {
        let file = jpeg_of(&scene(width, height, seed), quality, chroma);
        prop_assert!(by_us(&file, scale, plain) == by_libjpeg(&file, scale));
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
