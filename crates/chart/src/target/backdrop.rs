//! The busy background: blocks of colour under grain, which no encoder can make small.

use image::RgbImage;
use optotype_base::geom::Size;
use optotype_base::seeded::Draws;

pub fn busy(size: Size, seed: u64) -> RgbImage {
    let mut draws = Draws::new(seed, "backdrop");
    let block = (size.long_edge() / 48).max(1);
    let columns = size.width.div_ceil(block);
    let blocks = columns * size.height.div_ceil(block);
    let colours: Vec<[u8; 3]> = (0..blocks)
        .map(|_| std::array::from_fn(|_| 40 + draws.below(150) as u8))
        .collect();
    RgbImage::from_fn(size.width, size.height, |x, y| {
        let grain = draws.below(64) as u8;
        let index = y / block * columns + x / block;
        let colour = colours[index as usize];
        colour.map(|channel| channel + grain).into()
    })
}
