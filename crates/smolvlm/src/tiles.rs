//! Cuts an image into the model's tiles, as its reference processor does.

use fast_image_resize as fir;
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

fn resize(image: &RgbImage, size: Size) -> RgbImage {
    let kind = fir::PixelType::U8x3;
    let filter = fir::ResizeAlg::Convolution(fir::FilterType::Lanczos3);
    let options = fir::ResizeOptions::new().resize_alg(filter);
    let source = fir::images::ImageRef::new(image.width(), image.height(), image, kind)
        .expect("RGB buffer is whole");
    let mut target = fir::images::Image::new(size.width, size.height, kind);
    fir::Resizer::new()
        .resize(&source, &mut target, &options)
        .expect("both images are RGB");
    RgbImage::from_raw(size.width, size.height, target.into_vec()).expect("RGB buffer is whole")
}
