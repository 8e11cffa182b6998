//! Cuts an image into the model's tiles, as its reference processor does.

use image::{RgbImage, imageops};

use crate::geom::Size;
use crate::imaging::{Filter, resize};
use crate::model::Tiling;
use crate::model::provider::smolvlm_sizes;

pub const TILE: u32 = 512;

pub struct Tiles {
    /// Empty when the whole image is one tile.
    pub rows: Vec<Vec<RgbImage>>,
    pub overview: RgbImage,
}

pub fn cut(image: &RgbImage, tiling: Tiling) -> Tiles {
    let size = Size::new(image.width(), image.height());
    let [scaled, grid] = smolvlm_sizes(size, 4 * TILE, TILE, tiling == Tiling::Enlarged);
    let canvas = lanczos(&lanczos(image, scaled), grid);
    if grid.long_edge() == TILE {
        return Tiles { rows: Vec::new(), overview: canvas };
    }
    let tile = |column: u32, row: u32| imageops::crop_imm(&canvas, column * TILE, row * TILE, TILE, TILE).to_image();
    let rows =
        (0..grid.height / TILE).map(|row| (0..grid.width / TILE).map(|column| tile(column, row)).collect()).collect();
    Tiles { rows, overview: lanczos(&canvas, Size::new(TILE, TILE)) }
}

/// Across and then down, as the reference does: the order of the passes moves pixels by many levels.
fn lanczos(image: &RgbImage, size: Size) -> RgbImage {
    resize(&resize(image, Size::new(size.width, image.height()), Filter::Lanczos), size, Filter::Lanczos)
}
