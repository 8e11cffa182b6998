use image::RgbImage;
use proptest::prelude::*;

use super::support::{instructions, scene};
use crate::pixels::size_of_image;
use crate::{ImagePath, Pixels, Shrinker, decode};

fn at_quality(quality: u8) -> ImagePath {
    ImagePath {
        quality,
        ..ImagePath::default()
    }
}

fn by_the_general_encoder(pixels: &RgbImage, quality: u8) -> Vec<u8> {
    let encoded = at_quality(quality).encode(pixels, size_of_image(pixels));
    encoded.unwrap().bytes.to_vec()
}

/// So many symbols, and so uneven, that some codes have to be shortened to 16 bits.
#[test]
fn our_jpeg_of_a_large_frame_is_the_general_encoders() {
    let (_, photo) = &optotype_chart::target::frames::generated()[2];
    let (pixels, _) = decode(photo).unwrap();
    assert_eq!(pixels.dimensions(), (1320, 2868));
    for quality in [30, 70, 100] {
        let ours = crate::sweep_pixels(&[at_quality(quality)], &pixels)
            .unwrap()
            .remove(0);
        assert!(ours.bytes() == by_the_general_encoder(&pixels, quality));
    }
}

proptest! {
    #[test]
    fn our_jpeg_is_the_general_encoders_byte_for_byte(
        width in 1..120u32,
        height in 1..120u32,
        seed: u64,
        quality in 1..=100u8,
        plain: bool,
    ) {
        let pixels = scene(width, height, seed);
        let mut shrinker = Shrinker::new();
        shrinker.stages.window.instructions = instructions(plain);
        let ours = shrinker.shrink_pixels(&at_quality(quality), Pixels::of(&pixels)).unwrap();
        prop_assert!(ours.bytes() == by_the_general_encoder(&pixels, quality));
    }
}
