//! The fast path against a plain one: the `png` crate's decoder, and each sum worked out in full.

use image::{Rgb, RgbImage};
use proptest::prelude::*;

use super::vectors::Instructions;
use super::weights::{PRECISION, along_axis};
use super::*;
use optotype_base::geom::Size;
use optotype_base::seeded::Draws;

const FILTERS: [Filter; 5] = [
    Filter::Lanczos,
    Filter::Bicubic,
    Filter::Bilinear,
    Filter::Box,
    Filter::Nearest,
];
const ROW_FILTERS: [png::Filter; 6] = {
    use png::Filter::*;
    [NoFilter, Sub, Up, Avg, Paeth, Adaptive]
};

fn plainly_resized(source: &RgbImage, to: Size, filter: Filter) -> RgbImage {
    let blend = |taps: &weights::Taps, pixel: &dyn Fn(u32) -> Rgb<u8>| {
        Rgb([0, 1, 2].map(|channel| {
            let terms = (taps.first as u32..).zip(&taps.weights);
            let sum: i64 = terms
                .map(|(at, &weight)| i64::from(pixel(at)[channel]) * i64::from(weight))
                .sum();
            ((sum + (1 << (PRECISION - 1))) >> PRECISION).clamp(0, 255) as u8
        }))
    };
    let (down, across) = (
        along_axis(source.height(), to.height, filter),
        along_axis(source.width(), to.width, filter),
    );
    let short = RgbImage::from_fn(source.width(), to.height, |x, y| {
        blend(&down[y as usize], &|y| source[(x, y)])
    });
    RgbImage::from_fn(to.width, to.height, |x, y| {
        blend(&across[x as usize], &|x| short[(x, y)])
    })
}

/// Flat boxes, stripes, noise and lone pixels, so that every short cut is both taken and just missed.
fn scene(width: u32, height: u32, seed: u64) -> RgbImage {
    let mut draws = Draws::new(seed, "scene");
    let mut pixels = RgbImage::from_pixel(
        width,
        height,
        Rgb([[0; 3], [255; 3], [9, 120, 200]][draws.below(3)]),
    );
    for _ in 0..draws.below(14) {
        let [left, top] = [width, height].map(|side| draws.below(side as usize) as u32);
        let (kind, colour) = (
            draws.below(5),
            Rgb([(); 3].map(|()| draws.below(256) as u8)),
        );
        let [wide, tall] = [width, height].map(|side| {
            if kind == 0 {
                1
            } else {
                1 + draws.below(side as usize) as u32
            }
        });
        for (x, y) in (top..height.min(top + tall))
            .flat_map(|y| (left..width.min(left + wide)).map(move |x| (x, y)))
        {
            pixels[(x, y)] = match kind {
                1 => Rgb([(); 3].map(|()| draws.below(256) as u8)),
                2 => Rgb([(x % 2 * 255) as u8; 3]),
                _ => colour,
            };
        }
    }
    pixels
}

fn as_png(pixels: &RgbImage, alpha: bool, filter: png::Filter, chunk: usize) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, pixels.width(), pixels.height());
    encoder.set_color(if alpha {
        png::ColorType::Rgba
    } else {
        png::ColorType::Rgb
    });
    encoder.set_filter(filter);
    let with_alpha = pixels
        .enumerate_pixels()
        .flat_map(|(x, _, &Rgb([r, g, b]))| [r, g, b, (x / 40 * 85) as u8]);
    let data: Vec<u8> = if alpha {
        with_alpha.collect()
    } else {
        pixels.to_vec()
    };
    let mut writer = encoder.write_header().unwrap();
    let mut stream = writer.stream_writer_with_size(chunk).unwrap();
    std::io::Write::write_all(&mut stream, &data).unwrap();
    stream.finish().unwrap();
    writer.finish().unwrap();
    file
}

fn lossless(edge: u32, filter: Filter) -> ImagePath {
    ImagePath {
        max_edge: Some(edge),
        filter,
        format: Format::Png,
        ..ImagePath::default()
    }
}

#[test]
fn lanczos_agrees_with_a_slow_independent_resizer() {
    let wave = |t: u32, period: f32| (128.0 + 80.0 * (t as f32 / period).sin()) as u8;
    let pixels = RgbImage::from_fn(330, 717, |x, y| {
        Rgb([wave(x, 3.0), wave(y, 4.0), wave(x + y, 5.0)])
    });
    let fast = decode(
        lossless(256, Filter::Lanczos)
            .deliver(&pixels)
            .unwrap()
            .bytes(),
    )
    .unwrap()
    .0;
    let slow = image::imageops::resize(&pixels, 117, 256, image::imageops::Lanczos3);
    // Rounding between the passes costs a level; a shift of a tenth of a pixel would cost seven.
    assert!(
        fast.dimensions() == (117, 256)
            && fast
                .iter()
                .zip(slow.iter())
                .all(|(a, b)| a.abs_diff(*b) <= 2)
    );
}

/// So many symbols, and so uneven, that some codes have to be shortened to 16 bits.
#[test]
fn our_jpeg_of_a_large_frame_is_the_general_encoders() {
    let pixels = decode(&optotype_chart::target::frames::generated()[2].1)
        .unwrap()
        .0;
    for quality in [30, 70, 100] {
        let path = ImagePath {
            quality,
            ..ImagePath::default()
        };
        assert!(
            *path.deliver(&pixels).unwrap().bytes()
                == *path.encode(&pixels, Size::new(1320, 2868)).unwrap().bytes
        );
    }
}

#[test]
fn a_png_larger_than_the_inflate_buffer_is_read_by_rows() {
    for (seed, filter) in (0..).zip(ROW_FILTERS) {
        let pixels = scene(700, 500, seed);
        let file = as_png(&pixels, seed % 2 == 0, filter, 8192);
        let (rows, mut window) = (
            png_rows::PngRows::open(&file).unwrap(),
            window::Window::default(),
        );
        window.start(rows.size, rows.channels, 1);
        assert_eq!(
            rows.read(&mut Default::default(), &mut window, |_| {}),
            Some(())
        );
        assert!(
            decode(
                lossless(700, Filter::Lanczos)
                    .shrink(&file)
                    .unwrap()
                    .bytes()
            )
            .unwrap()
            .0 == pixels
        );
    }
}

proptest! {
    #[test]
    fn the_fast_path_gives_the_plain_ones_pixels_whatever_it_did_before(
        frames in prop::collection::vec((1..150u32, 1..150u32, any::<u64>(), any::<bool>(), 0..6usize), 1..4),
        settings in prop::collection::vec((1..170u32, 0..5usize), 1..3), chunk in 40..3000usize, plain: bool,
    ) {
        let paths: Vec<ImagePath> = settings.into_iter().map(|(edge, filter)| lossless(edge, FILTERS[filter])).collect();
        let mut shrinker = Shrinker::new();
        shrinker.window.instructions = if plain { Instructions::Plain } else { Instructions::default() };
        for (width, height, seed, alpha, row_filter) in frames {
            for pixels in [scene(width, height, seed), scene(width, height, !seed)] {
                let file = as_png(&pixels, alpha, ROW_FILTERS[row_filter], chunk);
                for (sent, path) in shrinker.sweep(&paths, &file).unwrap().iter().zip(&paths) {
                    let expected = plainly_resized(&pixels, path.output_size(Size::new(width, height)), path.filter);
                    prop_assert!(decode(sent.bytes()).unwrap().0 == expected);
                }
            }
        }
    }

    #[test]
    fn our_jpeg_is_the_general_encoders_byte_for_byte(width in 1..120u32, height in 1..120u32, seed: u64, quality in 1..=100u8, plain: bool) {
        let (pixels, size) = (scene(width, height, seed), Size::new(width, height));
        let ours = jpeg::JpegWriter::default().write(if plain { Instructions::Plain } else { Instructions::default() }, &pixels, size, quality);
        let general = ImagePath { quality, ..ImagePath::default() }.encode(&pixels, size).unwrap();
        prop_assert!(*ours == *general.bytes);
    }

    #[test]
    fn a_damaged_png_is_refused_or_read_right(seed: u64, place in 0.0..1.0, cut: bool, bit in 0..8u8) {
        let (pixels, path) = (scene(90, 70, seed), lossless(90, Filter::Lanczos));
        let mut file = as_png(&pixels, false, png::Filter::Adaptive, 200);
        let at = (place * file.len() as f64) as usize;
        if cut { file.truncate(at) } else { file[at] ^= 1 << bit }
        prop_assert!(path.shrink(&file).ok().is_none_or(|sent| decode(sent.bytes()).unwrap().0 == pixels));
    }
}
