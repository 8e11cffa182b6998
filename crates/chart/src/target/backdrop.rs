//! The busy background: blocks of colour under grain, which no encoder can make small.

use image::RgbImage;
use optotype_base::geom::Size;
use optotype_base::seeded::Draws;

use super::raster::blocks;

const GRAIN: u8 = 64;

pub fn busy(size: Size, seed: u64) -> RgbImage {
    let mut draws = Draws::new(seed, "backdrop");
    let mut pixels = coloured(size, 0, &mut draws);
    for pixel in pixels.as_chunks_mut::<3>().0 {
        let grain = draws.below(GRAIN.into()) as u8;
        *pixel = pixel.map(|channel| channel + grain);
    }
    pixels
}

/// Each block has its mean colour.
pub fn without_grain(size: Size, seed: u64) -> RgbImage {
    coloured(size, GRAIN / 2, &mut Draws::new(seed, "backdrop"))
}

fn coloured(size: Size, lift: u8, draws: &mut Draws) -> RgbImage {
    let side = (size.long_edge() / 48).max(1);
    blocks(size, side, |_, _| {
        std::array::from_fn(|_| 40 + lift + draws.below(150) as u8)
    })
}
