//! Where each block's samples go in a band, which is one row of tiles.

use optotype_base::geom::Size;

use super::file::{JpegFile, TOO_NARROW};
use super::flat::RUN;
use crate::rows::reduced;

/// Before each row. Its last sample is the row's left margin.
const MARGIN: usize = 8;

/// How chroma's samples compare with luma's, once they are decoded.
#[derive(Clone, Copy)]
pub(super) enum Sampling {
    Grey,
    Full,
    HalvedAcross,
    /// Halved, and not to be interpolated.
    RepeatedAcross,
    HalvedBothWays,
}

/// One component's part of a band.
pub(super) struct Plane {
    /// The place of its first sample.
    pub first: usize,
    pub stride: usize,
    pub rows: usize,
}

/// One of a tile's blocks.
pub(super) struct BlockPlace {
    pub component: usize,
    /// Its samples across and down.
    pub side: usize,
    pub stride: usize,
    /// The place of its first sample in the first tile, and how far on it is in each next one.
    pub first: usize,
    pub step: usize,
}

pub(super) struct Grid {
    /// The size that is decoded.
    pub size: Size,
    /// A tile's width and height in those pixels.
    pub tile: [usize; 2],
    pub tiles_across: usize,
    pub bands: usize,
    pub band_bytes: usize,
    pub sampling: Sampling,
    pub planes: Vec<Plane>,
    /// In the file's order.
    pub blocks: Vec<BlockPlace>,
}

impl Grid {
    /// `scale` is 1, 2, 4 or 8.
    pub fn new(file: &JpegFile<'_>, scale: u32) -> Self {
        let size = reduced(file.size, scale);
        let luma_blocks = file.components[0].blocks;
        let luma_side = 8 / scale as usize;
        let tile = luma_blocks.map(|blocks| blocks * luma_side);
        // libjpeg reduces chroma less if that leaves it the size of luma.
        let chroma_side = match luma_blocks {
            [2, 2] if scale > 1 => 2 * luma_side,
            _ => luma_side,
        };
        let sampling = match luma_blocks {
            _ if file.components.len() == 1 => Sampling::Grey,
            _ if tile == [chroma_side; 2] => Sampling::Full,
            [2, 1] if luma_side == 1 || size.width <= TOO_NARROW => Sampling::RepeatedAcross,
            [2, 1] => Sampling::HalvedAcross,
            _ => Sampling::HalvedBothWays,
        };
        let mut grid = Self {
            size,
            tile,
            tiles_across: (size.width as usize).div_ceil(tile[0]),
            bands: (size.height as usize).div_ceil(tile[1]),
            band_bytes: MARGIN,
            sampling,
            planes: Vec::new(),
            blocks: Vec::new(),
        };
        grid.add_plane(luma_blocks, luma_side);
        for chroma in &file.components[1..] {
            grid.add_plane(chroma.blocks, chroma_side);
        }
        grid
    }

    fn add_plane(&mut self, [across, down]: [usize; 2], side: usize) {
        let first = self.band_bytes;
        // There is room to read a row in whole runs.
        let stride = self.tiles_across * across * side + RUN + MARGIN;
        for row in 0..down {
            for column in 0..across {
                self.blocks.push(BlockPlace {
                    component: self.planes.len(),
                    side,
                    stride,
                    first: first + (row * stride + column) * side,
                    step: across * side,
                });
            }
        }
        let rows = down * side;
        self.planes.push(Plane {
            first,
            stride,
            rows,
        });
        self.band_bytes += rows * stride;
    }

    /// How many rows can be painted once this band is decoded.
    pub fn rows_completed_by(&self, band: usize) -> usize {
        if band + 1 == self.bands {
            return self.size.height as usize;
        }
        // A row whose chroma is interpolated downwards needs the one below it.
        let is_last_row_waiting = matches!(self.sampling, Sampling::HalvedBothWays);
        (band + 1) * self.tile[1] - usize::from(is_last_row_waiting)
    }

    /// Puts each row of halved chroma between copies of its first and last samples.
    pub fn fill_margins(&self, samples: &mut [u8]) {
        if matches!(self.sampling, Sampling::Grey | Sampling::Full) {
            return;
        }
        let width = (self.size.width as usize).div_ceil(2);
        for plane in &self.planes[1..] {
            for row in 0..plane.rows {
                let first = plane.first + row * plane.stride;
                samples[first - 1] = samples[first];
                samples[first + width] = samples[first + width - 1];
            }
        }
    }
}
