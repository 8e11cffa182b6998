//! The mean colours of rectangles in an image.

use std::ops::Range;

use image::RgbImage;
use optotype_base::geom::Rect;

use super::tone::Colour;

/// The pixels in a rectangle, or the nearest if it holds none.
struct Block {
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Block {
    fn of<S>(pixels: &RgbImage, rect: Rect<S>) -> Self {
        let span = |from: f64, to: f64, length: u32| {
            let first = ((from + 0.5) as usize).min(length as usize - 1);
            first..((to + 0.5) as usize).clamp(first + 1, length as usize)
        };
        Self {
            columns: span(rect.left, rect.right, pixels.width()),
            rows: span(rect.top, rect.bottom, pixels.height()),
        }
    }

    /// Each channel's sum down each of its columns.
    fn column_sums(&self, pixels: &RgbImage) -> Vec<[u32; 3]> {
        let mut sums = vec![[0; 3]; self.columns.len()];
        let all = pixels.as_chunks::<3>().0;
        for row in self.rows.clone() {
            let levels = all[row * pixels.width() as usize..][self.columns.clone()].as_flattened();
            for (sum, &level) in sums.as_flattened_mut().iter_mut().zip(levels) {
                // No image is tall enough to overflow it, and a check would bar vectors.
                *sum = u32::wrapping_add(*sum, level.into());
            }
        }
        sums
    }

    fn mean(&self, column_sums: &[[u32; 3]]) -> Colour {
        let count = (self.columns.len() * self.rows.len()) as f32;
        let total = |channel: usize| column_sums.iter().map(|sums| sums[channel]).sum::<u32>();
        [0, 1, 2].map(|channel| total(channel) as f32 / count)
    }
}

pub fn mean_colour<S>(pixels: &RgbImage, rect: Rect<S>) -> Colour {
    let block = Block::of(pixels, rect);
    block.mean(&block.column_sums(pixels))
}

/// Rectangles that share their rows are summed together, so that a grid is read in memory's order.
pub fn mean_colours<S>(pixels: &RgbImage, rects: impl Iterator<Item = Rect<S>>) -> Vec<Colour> {
    let mut blocks = Vec::from_iter(rects.map(|rect| Block::of(pixels, rect)).enumerate());
    blocks.sort_by_key(|(_, block)| (block.rows.start, block.rows.end));
    let mut means = vec![[0.0; 3]; blocks.len()];
    for level in blocks.chunk_by(|(_, one), (_, other)| one.rows == other.rows) {
        let band = Block {
            columns: 0..pixels.width() as usize,
            rows: level[0].1.rows.clone(),
        };
        let sums = band.column_sums(pixels);
        for (place, block) in level {
            means[*place] = block.mean(&sums[block.columns.clone()]);
        }
    }
    means
}

#[cfg(test)]
mod tests {
    use optotype_base::geom::Delivered;

    use super::*;

    #[test]
    fn a_gradients_means_are_its_levels_at_each_centre_in_any_order() {
        let pixels = RgbImage::from_fn(40, 30, |x, y| [x as u8, y as u8, 7].into());
        let rects: [Rect<Delivered>; 4] = [
            Rect::new(20.0, 10.0, 30.0, 15.0),
            Rect::new(0.0, 0.0, 4.0, 3.0),
            Rect::new(2.0, 10.0, 5.0, 15.0),
            Rect::new(50.0, 10.0, 60.0, 12.0),
        ];
        let expected = [
            [24.5, 12.0, 7.0],
            [1.5, 1.0, 7.0],
            [3.0, 12.0, 7.0],
            [39.0, 10.5, 7.0],
        ];
        assert_eq!(mean_colours(&pixels, rects.into_iter()), expected);
        assert_eq!(rects.map(|rect| mean_colour(&pixels, rect)), expected);
    }
}
