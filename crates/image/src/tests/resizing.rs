use image::imageops::crop_imm;
use image::{Rgb, RgbImage};
use optotype_base::geom::Size;
use proptest::prelude::*;
use proptest::sample::select;

use super::support::{PngStyle, ROW_FILTERS, instructions, lossless, pixels_of, scene};
use crate::pixels::size_of_image;
use crate::resample::Resize;
use crate::resample::weights::{PRECISION, Taps};
use crate::{Filter, Fit, ImagePath, PassOrder, PixelOrder, Pixels, Shrinker};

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

fn plainly_reduced(source: &RgbImage, boxes: Size, to: Size) -> RgbImage {
    RgbImage::from_fn(to.width, to.height, |x, y| {
        let (left, top) = (x * boxes.width, y * boxes.height);
        let part = crop_imm(source, left, top, boxes.width, boxes.height).to_image();
        let count = part.pixels().len() as u64;
        let reciprocal = ((1 << 24) as f32 / count as f32) as u64;
        Rgb([0, 1, 2].map(|channel| {
            let sum: u64 = part.pixels().map(|pixel| u64::from(pixel[channel])).sum();
            (((sum + count / 2) * reciprocal) >> 24) as u8
        }))
    })
}

fn plainly_resized(source: &RgbImage, path: &ImagePath) -> RgbImage {
    let resize = Resize::of(path, size_of_image(source), 1);
    let [across, down] = resize.taps();
    let narrowed = |image: &RgbImage| {
        RgbImage::from_fn(resize.to.width, image.height(), |x, y| {
            plainly_blended(&across[x as usize], |x| image[(x, y)])
        })
    };
    let shortened = |image: &RgbImage| {
        RgbImage::from_fn(image.width(), resize.to.height, |x, y| {
            plainly_blended(&down[y as usize], |y| image[(x, y)])
        })
    };
    let reduced = match resize.reduction() {
        Some(boxes) => &plainly_reduced(source, boxes, resize.filtered()),
        None => source,
    };
    if resize.goes_down_first() {
        narrowed(&shortened(reduced))
    } else {
        shortened(&narrowed(reduced))
    }
}

#[test]
fn lanczos_agrees_with_a_slow_independent_resizer() {
    let wave = |t: u32, period: f32| (128.0 + 80.0 * (t as f32 / period).sin()) as u8;
    let pixels = RgbImage::from_fn(330, 717, |x, y| {
        Rgb([wave(x, 3.0), wave(y, 4.0), wave(x + y, 5.0)])
    });
    let fast = pixels_of(
        &crate::sweep_pixels(&[lossless(256, Filter::Lanczos)], &pixels)
            .unwrap()
            .remove(0),
    );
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

prop_compose! {
    fn any_lossless_path()(
        edge in prop_oneof![1..30u32, 1..170u32],
        filter in select(Filter::ALL),
        // Qwen's enlarges a small frame, on one side or both.
        fit in select(&[Fit::Truncate, Fit::Thumbnail, Fit::Qwen2]),
        order in select(&[PassOrder::AcrossFirst, PassOrder::DownFirst]),
    ) -> ImagePath {
        ImagePath { fit, order: Some(order), ..lossless(edge, filter) }
    }
}

const ORDERS: [PixelOrder; 6] = {
    use PixelOrder::*;
    [Rgb, Rgba, Rgbx, Bgr, Bgra, Bgrx]
};

fn laid_out(image: &RgbImage, order: PixelOrder, padding: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    for row in image.rows() {
        for &Rgb([red, green, blue]) in row {
            match order {
                PixelOrder::Rgb => bytes.extend([red, green, blue]),
                PixelOrder::Rgba => bytes.extend([red, green, blue, 255]),
                PixelOrder::Bgr => bytes.extend([blue, green, red]),
                PixelOrder::Bgra => bytes.extend([blue, green, red, 0]),
                PixelOrder::Rgbx => bytes.extend([red, green, blue, red]),
                PixelOrder::Bgrx => bytes.extend([blue, green, red, red]),
            }
        }
        bytes.resize(bytes.len() + padding, 77);
    }
    bytes
}

#[test]
fn pixels_whose_length_belies_their_layout_are_refused() {
    let size = Size::new(10, 10);
    let refusal = |bytes: usize, stride| {
        let pixels = Pixels::with_stride(&[0; 999][..bytes], size, PixelOrder::Bgra, stride);
        pixels.err().map(|error| error.to_string())
    };
    assert!(refusal(400, 10).unwrap().contains("stride in bytes"));
    assert!(refusal(300, 40).unwrap().contains("300 were given"));
    assert!(refusal(480, 40).unwrap().contains("480 were given"));
    assert!(refusal(400, usize::MAX).is_some());
    assert_eq!(refusal(472, 48), None);
}

proptest! {
    #[test]
    fn pixels_in_any_layout_give_what_their_file_gives(
        frame in any_frame(),
        path in any_lossless_path(),
        order in select(&ORDERS),
        padding in 0..9usize,
    ) {
        let image = scene(frame.width, frame.height, frame.seed);
        let bytes = laid_out(&image, order, padding);
        let stride = frame.width as usize * order.channels() + padding;
        let pixels = Pixels::with_stride(&bytes, size_of_image(&image), order, stride).unwrap();
        let of_pixels = Shrinker::new().shrink_pixels(&path, pixels).unwrap();
        let of_file = path.shrink(&frame.style.write(&image)).unwrap();
        prop_assert!(of_pixels.bytes() == of_file.bytes());
    }

    #[test]
    fn the_fast_path_gives_the_plain_ones_pixels_whatever_it_did_before(
        frames in prop::collection::vec(any_frame(), 1..4),
        paths in prop::collection::vec(any_lossless_path(), 1..3),
        plain: bool,
    ) {
        let mut shrinker = Shrinker::new();
        shrinker.stages.window.instructions = instructions(plain);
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
