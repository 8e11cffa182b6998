use image::{Rgb, RgbImage};
use optotype_base::geom::Size;
use proptest::prelude::*;
use proptest::sample::select;

use super::support::{PngStyle, ROW_FILTERS, instructions, lossless, pixels_of, scene};
use crate::decoding::size_of_image;
use crate::weights::{PRECISION, Taps, along_axis};
use crate::{Filter, ImagePath, Shrinker};

fn plainly_blended(taps: &Taps, pixel_at: impl Fn(u32) -> Rgb<u8>) -> Rgb<u8> {
    Rgb([0, 1, 2].map(|channel| {
        let sum: i64 = (taps.first as u32..)
            .zip(&taps.weights)
            .map(|(place, &weight)| i64::from(pixel_at(place)[channel]) * i64::from(weight))
            .sum();
        let rounded = (sum + (1 << (PRECISION - 1))) >> PRECISION;
        rounded.clamp(0, 255) as u8
    }))
}

fn plainly_resized(source: &RgbImage, path: &ImagePath) -> RgbImage {
    let Size { width, height } = path.output_size(size_of_image(source));
    let down = along_axis(source.height(), height, path.filter);
    let across = along_axis(source.width(), width, path.filter);
    let shortened = RgbImage::from_fn(source.width(), height, |x, y| {
        plainly_blended(&down[y as usize], |y| source[(x, y)])
    });
    RgbImage::from_fn(width, height, |x, y| {
        plainly_blended(&across[x as usize], |x| shortened[(x, y)])
    })
}

#[test]
fn lanczos_agrees_with_a_slow_independent_resizer() {
    let wave = |t: u32, period: f32| (128.0 + 80.0 * (t as f32 / period).sin()) as u8;
    let pixels = RgbImage::from_fn(330, 717, |x, y| {
        Rgb([wave(x, 3.0), wave(y, 4.0), wave(x + y, 5.0)])
    });
    let fast = pixels_of(&lossless(256, Filter::Lanczos).deliver(&pixels).unwrap());
    let slow = image::imageops::resize(&pixels, 117, 256, image::imageops::Lanczos3);
    assert_eq!(fast.dimensions(), (117, 256));
    // Rounding between the passes costs a level; a shift of a tenth of a pixel would cost seven.
    for (ours, theirs) in fast.iter().zip(slow.iter()) {
        assert!(ours.abs_diff(*theirs) <= 2);
    }
}

#[derive(Debug)]
struct Frame {
    width: u32,
    height: u32,
    seed: u64,
    style: PngStyle,
}

prop_compose! {
    fn any_frame()(
        width in 1..150u32,
        height in 1..150u32,
        seed: u64,
        has_alpha: bool,
        row_filter in select(&ROW_FILTERS),
        chunk_bytes in 40..3000usize,
    ) -> Frame {
        let style = PngStyle { has_alpha, row_filter, chunk_bytes };
        Frame { width, height, seed, style }
    }
}

fn any_lossless_path() -> impl Strategy<Value = ImagePath> {
    (1..170u32, select(Filter::ALL)).prop_map(|(edge, filter)| lossless(edge, filter))
}

proptest! {
    #[test]
    fn the_fast_path_gives_the_plain_ones_pixels_whatever_it_did_before(
        frames in prop::collection::vec(any_frame(), 1..4),
        paths in prop::collection::vec(any_lossless_path(), 1..3),
        plain: bool,
    ) {
        let mut shrinker = Shrinker::new();
        shrinker.window.instructions = instructions(plain);
        for frame in frames {
            // A second scene of the same size meets the resamplers that the first one left.
            for seed in [frame.seed, !frame.seed] {
                let pixels = scene(frame.width, frame.height, seed);
                let swept = shrinker.sweep(&paths, &frame.style.write(&pixels)).unwrap();
                for (sent, path) in swept.iter().zip(&paths) {
                    prop_assert!(pixels_of(sent) == plainly_resized(&pixels, path));
                }
            }
        }
    }
}
