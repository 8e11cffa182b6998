//! The latest rows of a screenshot, few enough to stay in cache, and where they differ.

use std::ops::Range;

use optotype_base::geom::Size;

use crate::slots::Slots;
use crate::transparency::FourthBytes;
use crate::vectors::{Block, Instructions, Vectors, with_vectors};

const BLOCK_BYTES: usize = size_of::<Block>();

/// The blocks of a row, with room to read a whole one at any of its bytes.
pub(crate) fn blocks_for(row_bytes: usize) -> usize {
    row_bytes.div_ceil(BLOCK_BYTES) + 1
}

#[derive(Default)]
pub(crate) struct Window {
    pub instructions: Instructions,
    /// 3, or 4 with an alpha that is ignored.
    pub channels: usize,
    pub row_bytes: usize,
    height: usize,
    /// A ring of distinct rows. A row that equals the one above takes no slot.
    slots: Slots,
    /// For each slot, the first row whose changes it may lack.
    stale_from: Vec<u32>,
    /// For each row, how many times the rows had changed by then.
    ranks: Vec<usize>,
    /// For each block, the last row in which it differed from the row above.
    pub changed_at: Vec<u32>,
    /// Of the rows so far. With three channels, they are opaque.
    pub fourth_bytes: FourthBytes,
}

impl Window {
    /// Starts an image, of which `depth` distinct rows are needed at a time.
    pub fn start(&mut self, size: Size, channels: usize, depth: usize) {
        self.channels = channels;
        self.row_bytes = size.width as usize * channels;
        self.height = size.height as usize;
        // PNG's filters take the row above the first to be black.
        self.slots.clear(depth + 1, blocks_for(self.row_bytes));
        self.stale_from = vec![0; depth + 1];
        self.fourth_bytes = FourthBytes::default();
        self.ranks.clear();
        self.changed_at = vec![0; self.row_bytes.div_ceil(BLOCK_BYTES)];
    }

    pub fn rows_seen(&self) -> usize {
        self.ranks.len()
    }

    pub fn is_whole(&self) -> bool {
        self.rows_seen() == self.height
    }

    fn latest_rank(&self) -> usize {
        self.ranks.last().copied().unwrap_or(0)
    }

    pub fn repeat_row(&mut self) {
        // Above the first row are only zeros.
        if self.ranks.is_empty() && self.channels == 4 {
            self.fourth_bytes = self.fourth_bytes.with(&[0; 4]);
        }
        self.ranks.push(self.latest_rank());
    }

    /// Adds the row that `write` makes, given the one above it.
    pub fn push_row(&mut self, write: impl FnOnce(&mut [u8], &[u8])) {
        let latest = self.latest_rank();
        let number = self.rows_seen() as u32;
        let [row, above] = self.slots.next_and_latest(latest);
        write(
            &mut row.as_flattened_mut()[..self.row_bytes],
            &above.as_flattened()[..self.row_bytes],
        );
        let differs = with_vectors!(self.instructions, |_vectors| {
            note_changes(row, above, &mut self.changed_at, number)
        });
        if (differs || number == 0) && self.channels == 4 {
            let pixels = &row.as_flattened()[..self.row_bytes];
            let before = self.fourth_bytes;
            self.fourth_bytes = with_vectors!(self.instructions, |_vectors| before.with(pixels));
        }
        self.ranks.push(latest + usize::from(differs));
    }

    /// Adds an RGB row that is the one above, but for what `patch` puts in it.
    #[inline(always)]
    pub fn push_patched(&mut self, patch: impl FnOnce(&mut PatchedRow<'_>)) {
        let latest = self.latest_rank();
        let number = self.rows_seen() as u32;
        let slot = self.slots.place_of(latest + 1);
        let stale_from = std::mem::replace(&mut self.stale_from[slot], number + 1);
        let [blocks, above] = self.slots.next_and_latest(latest);
        catch_up(blocks, above, &self.changed_at, stale_from);
        let mut row = PatchedRow {
            blocks,
            changed_at: &mut self.changed_at,
            number,
            differs: false,
        };
        patch(&mut row);
        self.ranks.push(latest + usize::from(row.differs));
    }

    /// Equal for neighbouring rows that are equal, and one more for a row that is not.
    pub fn rank_of(&self, row: usize) -> usize {
        self.ranks[row]
    }

    pub fn distinct_row(&self, rank: usize) -> &[Block] {
        self.slots.get(rank)
    }

    /// How many distinct rows there are from `first` on.
    pub fn distinct_rows_from(&self, first: usize) -> usize {
        let rank = self.ranks.get(first);
        rank.map_or(0, |rank| self.latest_rank() - rank + 1)
    }

    /// Whether these bytes of every later row are as they were in the row `since`.
    #[inline(always)]
    pub fn is_unchanged(&self, bytes: Range<usize>, since: usize) -> bool {
        let blocks = bytes.start / BLOCK_BYTES..bytes.end.div_ceil(BLOCK_BYTES);
        let changes = &self.changed_at[blocks];
        changes.iter().all(|&row| row as usize <= since)
    }
}

/// A new row, which starts as a copy of the one above.
pub(crate) struct PatchedRow<'a> {
    blocks: &'a mut [Block],
    changed_at: &'a mut [u32],
    number: u32,
    differs: bool,
}

impl PatchedRow<'_> {
    /// Replaces the blocks from `first` on. Those past the row's end are dropped.
    #[inline(always)]
    pub fn put<const N: usize>(&mut self, vectors: impl Vectors, first: usize, patch: [Block; N]) {
        let blocks = &mut self.blocks[first..];
        let changes = &mut self.changed_at[first..];
        // A loop of a known length keeps the patch in registers.
        for place in 0..N {
            if let Some(changed_at) = changes.get_mut(place) {
                let differs = vectors.differ(patch[place], blocks[place]);
                self.differs |= note_change(differs, changed_at, self.number);
                blocks[place] = patch[place];
            }
        }
    }
}

/// Makes an old `slot` a copy of `latest`, by copying only where the rows have changed since.
#[inline(always)]
fn catch_up(slot: &mut [Block], latest: &[Block], changed_at: &[u32], stale_from: u32) {
    const GROUP: usize = 8;
    let (groups, _) = changed_at.as_chunks::<GROUP>();
    let sources = latest.as_chunks::<GROUP>().0.iter().zip(groups);
    for (old, (new, changes)) in slot.as_chunks_mut().0.iter_mut().zip(sources) {
        let is_stale = changes
            .iter()
            .fold(false, |any, &at| any | (at >= stale_from));
        if is_stale {
            *old = *new;
        }
    }
    let tail = groups.len() * GROUP;
    slot[tail..].copy_from_slice(&latest[tail..]);
}

/// Marks with the row's `number` each block that differs from the one above. Says whether any did.
#[inline(always)]
fn note_changes(row: &[Block], above: &[Block], changed_at: &mut [u32], number: u32) -> bool {
    let mut any = false;
    for ((block, above), changed_at) in row.iter().zip(above).zip(changed_at) {
        any |= note_change(block != above, changed_at, number);
    }
    any
}

/// Changes come at random, so this is written to have no branch.
#[inline(always)]
fn note_change(differs: bool, changed_at: &mut u32, number: u32) -> bool {
    *changed_at = (*changed_at).max(number * u32::from(differs));
    differs
}
