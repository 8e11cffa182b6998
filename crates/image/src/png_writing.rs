//! Writes RGB PNG about as small as Pillow's, several times sooner.

use libdeflater::{CompressionLvl, Compressor};
use optotype_base::geom::Size;

use crate::png_rows::{COLOUR_RGB, SIGNATURE};
use crate::unfilter::{NONE, PAETH, SUB, UP};
use crate::vectors::{Instructions, paeth_prediction, with_vectors};

const BITS_PER_SAMPLE: u8 = 8;
const PIXEL_BYTES: usize = 3;
/// The next level saves 4% of the bytes, for a tenth more time.
const LEVEL: i32 = 1;

pub(crate) struct PngWriter {
    compressor: Compressor,
    size: Size,
    /// The last row of the strip before.
    above: Vec<u8>,
    /// Each row's filter and residuals. libdeflate takes them all at once.
    filtered: Vec<u8>,
    compressed: Vec<u8>,
}

impl Default for PngWriter {
    fn default() -> Self {
        Self {
            compressor: Compressor::new(CompressionLvl::new(LEVEL).expect("it is a level")),
            size: Size::new(0, 0),
            above: Vec::new(),
            filtered: Vec::new(),
            compressed: Vec::new(),
        }
    }
}

impl PngWriter {
    pub fn start(&mut self, size: Size) {
        self.size = size;
        self.above = vec![0; size.width as usize * PIXEL_BYTES];
        self.filtered.clear();
        self.filtered
            .reserve((self.above.len() + 1) * size.height as usize);
    }

    pub fn add_strip(&mut self, instructions: Instructions, rgb: &[u8]) {
        let mut above = &self.above[..];
        let mut best = vec![0; above.len()];
        let mut trial = best.clone();
        for row in rgb.chunks(above.len()) {
            let filter = with_vectors!(instructions, |_vectors| {
                filter_row(row, above, &mut best, &mut trial)
            });
            self.filtered.push(filter);
            self.filtered.extend_from_slice(&best);
            above = row;
        }
        self.above = above.to_vec();
    }

    pub fn finish(&mut self) -> Vec<u8> {
        let bound = self.compressor.zlib_compress_bound(self.filtered.len());
        if self.compressed.len() < bound {
            // Fresh zeros take no memory until they are written to.
            self.compressed = vec![0; bound];
        }
        let length = self
            .compressor
            .zlib_compress(&self.filtered, &mut self.compressed)
            .expect("the bound leaves room");

        let mut header = [self.size.width, self.size.height]
            .map(u32::to_be_bytes)
            .concat();
        // Then the only compression and filter method, and no interlacing.
        header.extend([BITS_PER_SAMPLE, COLOUR_RGB, 0, 0, 0]);
        let mut file = SIGNATURE.to_vec();
        write_chunk(&mut file, b"IHDR", &header);
        write_chunk(&mut file, b"IDAT", &self.compressed[..length]);
        write_chunk(&mut file, b"IEND", &[]);
        file
    }
}

/// Leaves in `best` the residuals that are smallest in sum, and names their filter.
#[inline(always)]
fn filter_row(row: &[u8], above: &[u8], best: &mut Vec<u8>, trial: &mut Vec<u8>) -> u8 {
    subtract(row, above, best, |_, up, _| up);
    let mut least = (cost(best), UP);
    for filter in [SUB, PAETH, NONE] {
        if least.0 == 0 {
            break;
        }
        match filter {
            SUB => subtract(row, above, trial, |left, _, _| left),
            PAETH => subtract(row, above, trial, paeth_prediction),
            _ => trial.copy_from_slice(row),
        }
        let cost = cost(trial);
        if cost < least.0 {
            least = (cost, filter);
            std::mem::swap(best, trial);
        }
    }
    least.1
}

/// `predict` is given the bytes to the left, above, and in the corner between them.
#[inline(always)]
fn subtract(row: &[u8], above: &[u8], residuals: &mut [u8], predict: impl Fn(u8, u8, u8) -> u8) {
    let (first, rest) = residuals.split_at_mut(PIXEL_BYTES);
    for (place, residual) in first.iter_mut().enumerate() {
        *residual = row[place].wrapping_sub(predict(0, above[place], 0));
    }
    let here = row[PIXEL_BYTES..].iter().zip(&above[PIXEL_BYTES..]);
    let before = row.iter().zip(above);
    for (residual, ((&level, &up), (&left, &corner))) in rest.iter_mut().zip(here.zip(before)) {
        *residual = level.wrapping_sub(predict(left, up, corner));
    }
}

#[inline(always)]
fn cost(residuals: &[u8]) -> u32 {
    let size = |&residual: &u8| u32::from(residual.min(residual.wrapping_neg()));
    residuals.iter().map(size).sum()
}

fn write_chunk(file: &mut Vec<u8>, name: &[u8; 4], data: &[u8]) {
    file.extend((data.len() as u32).to_be_bytes());
    let start = file.len();
    file.extend(name);
    file.extend(data);
    file.extend(crc32fast::hash(&file[start..]).to_be_bytes());
}
