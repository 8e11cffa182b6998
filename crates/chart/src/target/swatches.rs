//! The backdrop of a plain diagnostic chart: blocks of known colours, of which every row and every
//! column has several.

use image::RgbImage;
use optotype_base::geom::{Captured, Rect, Size};

use super::raster;

/// A page lets its own background show through this colour, so a capture with none is found out.
pub const CLEAR: [u8; 3] = [254, 255, 255];
/// From black to white.
pub const GREYS: [[u8; 3]; 5] = [[0; 3], [64; 3], [128; 3], [192; 3], CLEAR];
pub const PRIMARIES: [[u8; 3]; 3] = [[230, 30, 30], [30, 200, 30], [30, 30, 230]];
/// Dark and light in turn.
const CYCLE: [[u8; 3]; 8] = [
    GREYS[0],
    GREYS[3],
    PRIMARIES[0],
    GREYS[4],
    GREYS[1],
    PRIMARIES[1],
    PRIMARIES[2],
    GREYS[2],
];

fn block_side(size: Size) -> u32 {
    (size.long_edge() / 32).min(size.short_edge() / 12)
}

fn colour_at(column: u32, row: u32) -> [u8; 3] {
    CYCLE[(column + 3 * row) as usize % CYCLE.len()]
}

pub fn draw(size: Size) -> RgbImage {
    raster::blocks(size, block_side(size), colour_at)
}

/// Each whole block, with its colour.
pub fn blocks(size: Size) -> impl Iterator<Item = (Rect<Captured>, [u8; 3])> {
    let side = block_side(size);
    (0..size.height / side).flat_map(move |row| {
        (0..size.width / side).map(move |column| {
            let [left, top, right, bottom] =
                [column, row, column + 1, row + 1].map(|place| f64::from(place * side));
            (Rect::new(left, top, right, bottom), colour_at(column, row))
        })
    })
}
