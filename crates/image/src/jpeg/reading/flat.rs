//! Finds the flat tiles that most of a screenshot is, so that they need no decoding or painting.

use super::bits::Bits;
use super::codes::QUICK_BITS;
use super::file::JpegFile;
use super::grid::Grid;

/// The pixels of a row that are painted together.
pub(super) const RUN: usize = 32;

/// The bits of a tile whose blocks are all flat, and at the level of the blocks before them.
#[derive(Clone, Copy)]
pub(super) struct FlatCode {
    bits: u64,
    length: u32,
}

impl FlatCode {
    /// `None` if the file's tables have no such code, or only a long one.
    pub fn of(file: &JpegFile<'_>) -> Option<Self> {
        let mut tile = Self { bits: 0, length: 0 };
        for component in &file.components {
            let [across, down] = component.blocks;
            let block = [component.dc_codes.zero?, component.ac_codes.zero?];
            for code in block.repeat(across * down) {
                tile.bits = tile.bits << code.length | u64::from(code.bits);
                tile.length += code.length;
            }
        }
        // What is left must hold the start of the next code.
        (tile.length <= Bits::AFTER_REFILL - QUICK_BITS).then_some(tile)
    }

    /// Skips it if it comes next, and says whether it did.
    #[inline(always)]
    pub fn take_from(self, bits: &mut Bits<'_>) -> bool {
        bits.refill();
        let is_next = bits.word >> (64 - self.length) == self.bits;
        if is_next {
            bits.skip(self.length);
        }
        is_next
    }
}

/// The luma, Cb and Cr of a tile that is known to be all one colour.
pub(super) type FlatColour = Option<[u8; 3]>;

/// Lists the runs in which a row may differ from the one above, within two neighbouring bands.
pub(super) fn find_busy_runs(
    upper: &[FlatColour],
    lower: &[FlatColour],
    grid: &Grid,
    runs: &mut Vec<usize>,
) {
    let width = grid.size.width as usize;
    let [tile_width, _] = grid.tile;
    runs.clear();
    let mut next_run = 0;
    for (tile, (upper, lower)) in upper.iter().zip(lower).enumerate() {
        if lower.is_some() && lower == upper {
            continue;
        }
        // Chroma is interpolated, so the pixel on each side counts too.
        let first = (tile * tile_width).saturating_sub(1) / RUN;
        let last = ((tile + 1) * tile_width).min(width - 1) / RUN;
        runs.extend(first.max(next_run)..=last);
        next_run = last + 1;
    }
}
