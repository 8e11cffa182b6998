//! Cuts an image into the model's tiles, as its reference processor does.

use fast_image_resize as fir;
use fir::images::{TypedImage, TypedImageRef};
use fir::pixels::U8x3;
use image::{RgbImage, imageops};
use optotype_base::geom::Size;
use optotype_image::smolvlm_sizes;

pub const TILE: u32 = 512;

pub struct Tiles {
    /// Empty when the whole image is one tile.
    pub rows: Vec<Vec<RgbImage>>,
    pub overview: RgbImage,
}

pub fn cut(image: &RgbImage, enlarge: bool) -> Tiles {
    let size = Size::new(image.width(), image.height());
    let [scaled, grid] = smolvlm_sizes(size, 4 * TILE, TILE, enlarge);
    let canvas = lanczos(&lanczos(image, scaled), grid);
    if grid.long_edge() == TILE {
        return Tiles {
            rows: Vec::new(),
            overview: canvas,
        };
    }
    let rows = (0..grid.height / TILE)
        .map(|row| row_of_tiles(&canvas, row))
        .collect();
    Tiles {
        rows,
        overview: lanczos(&canvas, Size::new(TILE, TILE)),
    }
}

fn row_of_tiles(canvas: &RgbImage, row: u32) -> Vec<RgbImage> {
    (0..canvas.width() / TILE)
        .map(|column| imageops::crop_imm(canvas, column * TILE, row * TILE, TILE, TILE).to_image())
        .collect()
}

/// Across and then down, as the reference does: the order of the passes moves pixels by many
/// levels.
fn lanczos(image: &RgbImage, size: Size) -> RgbImage {
    resize(&resize(image, Size::new(size.width, image.height())), size)
}

/// Through the typed interface, since the other compiles the resizer for every kind of pixel.
fn resize(image: &RgbImage, size: Size) -> RgbImage {
    let filter = fir::ResizeAlg::Convolution(fir::FilterType::Lanczos3);
    let options = fir::ResizeOptions::new().resize_alg(filter);
    let source = TypedImageRef::<U8x3>::from_buffer(image.width(), image.height(), image)
        .expect("RGB buffer is whole");
    let mut resized = RgbImage::new(size.width, size.height);
    let mut target = TypedImage::from_buffer(size.width, size.height, &mut resized)
        .expect("RGB buffer is whole");
    fir::Resizer::new()
        .resize_typed(&source, &mut target, &options)
        .expect("both images are RGB");
    resized
}
