use image::{Rgb, RgbImage};
use optotype_base::geom::Size;
use png::{BitDepth, ColorType};

use super::support::{lossless, pixels_of};
use crate::path::PathInternals;
use crate::{Filter, ImagePath, PixelOrder, Pixels, Shrinker, Shrunk};

const WHITE: [u8; 3] = [255; 3];
const BLACK: [u8; 3] = [0; 3];

fn unchanged() -> ImagePath {
    lossless(100, Filter::Lanczos)
}

/// A PNG of one column.
fn png_of(colour: ColorType, depth: BitDepth, key: &[u8], rows: &[&[u8]]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, rows.len() as u32);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    // A first row of zeros then reads as a repeat of the row above it.
    encoder.set_filter(png::Filter::Up);
    if colour == ColorType::Indexed {
        encoder.set_palette(vec![0, 0, 0, 40, 40, 40]);
    }
    if !key.is_empty() {
        encoder.set_trns(key);
    }
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&rows.concat()).unwrap();
    writer.finish().unwrap();
    file
}

fn column(colours: &[[u8; 3]]) -> RgbImage {
    RgbImage::from_fn(1, colours.len() as u32, |_, y| Rgb(colours[y as usize]))
}

fn shrunk(path: ImagePath, order: PixelOrder, pixels: &[[u8; 4]]) -> Shrunk {
    let size = Size::new(1, pixels.len() as u32);
    let pixels = Pixels::new(pixels.as_flattened(), size, order).unwrap();
    Shrinker::new().shrink_pixels(&path, pixels).unwrap()
}

#[test]
fn every_kind_of_transparent_png_is_laid_over_white_unless_the_path_drops_alpha() {
    use BitDepth::{Eight, Sixteen};
    use ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};
    // Each has a clear black pixel, and then an opaque grey one.
    let files = [
        png_of(Rgba, Eight, &[], &[&[0; 4], &[40, 40, 40, 255]]),
        png_of(
            Rgba,
            Sixteen,
            &[],
            &[&[0; 8], &[40, 9, 40, 9, 40, 9, 255, 255]],
        ),
        png_of(GrayscaleAlpha, Eight, &[], &[&[0; 2], &[40, 255]]),
        png_of(GrayscaleAlpha, Sixteen, &[], &[&[0; 4], &[40, 9, 255, 255]]),
        png_of(Indexed, Eight, &[0], &[&[0], &[1]]),
        png_of(Rgb, Eight, &[0; 6], &[&[0; 3], &[40; 3]]),
        png_of(Rgb, Sixteen, &[0; 6], &[&[0; 6], &[40; 6]]),
        png_of(Grayscale, Eight, &[0; 2], &[&[0], &[40]]),
        png_of(Grayscale, Sixteen, &[0; 2], &[&[0; 2], &[40; 2]]),
    ];
    let paths = [unchanged(), unchanged().like_its_stack()];
    for (number, file) in files.iter().enumerate() {
        let sent = Shrinker::new().sweep(&paths, file).unwrap();
        assert_eq!(pixels_of(&sent[0]), column(&[WHITE, [40; 3]]), "{number}");
        assert_eq!(pixels_of(&sent[1]), column(&[BLACK, [40; 3]]), "{number}");
        assert!(sent[0].transparency.is_none() && sent[1].transparency.is_some());
    }
}

#[test]
fn pixels_in_memory_are_blended_with_white_in_either_order() {
    let pixels = [[0; 4], [0, 100, 255, 51], [10, 20, 30, 255]];
    let in_order = |order| pixels_of(&shrunk(unchanged(), order, &pixels));
    let expected = [WHITE, [204, 224, 255], [10, 20, 30]];
    let reversed = expected.map(|[red, green, blue]| [blue, green, red]);
    assert_eq!(in_order(PixelOrder::Rgba), column(&expected));
    assert_eq!(in_order(PixelOrder::Bgra), column(&reversed));
}

#[test]
fn a_captures_padding_is_not_taken_for_transparency() {
    use PixelOrder::{Bgra, Bgrx, Rgba, Rgbx};
    let greys = [0, 90, 200];
    for (order, padding) in [
        (Rgba, [0, 0, 0]),
        (Bgra, [0, 0, 0]),
        (Bgra, [77, 77, 77]),
        (Bgra, [0, 0, 255]),
        (Rgbx, [0, 255, 255]),
        (Bgrx, [0, 255, 255]),
    ] {
        let pixels = [0, 1, 2].map(|at| [greys[at], greys[at], greys[at], padding[at]]);
        for path in [unchanged(), unchanged().like_its_stack()] {
            let sent = shrunk(path, order, &pixels);
            let expected = column(&greys.map(|grey| [grey; 3]));
            assert_eq!(pixels_of(&sent), expected, "{order} {padding:?}");
            assert!(sent.transparency.is_none());
        }
    }
    let black_screen = shrunk(unchanged(), Bgra, &[[0; 4]; 2]);
    assert_eq!(pixels_of(&black_screen), column(&[BLACK; 2]));
}

#[test]
fn white_ink_that_vanishes_on_white_is_named() {
    let sent = shrunk(unchanged(), PixelOrder::Rgba, &[[0; 4], [255; 4]]);
    assert!(sent.transparency.unwrap().message.contains("looks blank"));
}
