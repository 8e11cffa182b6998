//! The latest rows of a screenshot, few enough to stay in cache, and where they differ.

use optotype_base::geom::Size;

use crate::transparency::blackened_in;
use crate::vectors::{Block, Instructions, with_vectors};

#[derive(Default)]
pub(crate) struct Window {
    pub instructions: Instructions,
    /// 3, or 4 with an alpha that is ignored.
    pub channels: usize,
    row_bytes: usize,
    /// A ring of distinct rows. A row that equals the one above takes no slot.
    slots: Vec<Vec<Block>>,
    /// The slot of the last row.
    latest: usize,
    slot_of_row: Vec<usize>,
    /// For each block, the last row in which it differed from the row above.
    pub changed_at: Vec<u32>,
    /// The pixels so far that are transparent, with black beneath.
    pub blackened: u64,
    blackened_in_latest: u64,
}

impl Window {
    /// Starts an image, of which `depth` rows are needed at a time.
    pub fn start(&mut self, size: Size, channels: usize, depth: usize) {
        self.channels = channels;
        self.row_bytes = size.width as usize * channels;
        self.latest = 0;
        let blocks = self.row_bytes.div_ceil(size_of::<Block>());
        self.slots.resize_with(depth + 1, Vec::new);
        for slot in &mut self.slots {
            slot.resize(blocks, [0; _]);
        }
        // PNG's filters take the row above the first to be black.
        self.slots[0].fill([0; _]);
        self.blackened = 0;
        self.blackened_in_latest = if channels == 4 { size.width.into() } else { 0 };
        self.slot_of_row.clear();
        self.changed_at.clear();
        self.changed_at.resize(blocks, 0);
    }

    pub fn rows_seen(&self) -> usize {
        self.slot_of_row.len()
    }

    pub fn repeat_row(&mut self) {
        self.blackened += self.blackened_in_latest;
        self.slot_of_row.push(self.latest);
    }

    /// Adds the row that `write` makes, given the one above it.
    pub fn push_row(&mut self, write: impl FnOnce(&mut [u8], &[u8])) {
        let next = (self.latest + 1) % self.slots.len();
        let number = self.rows_seen() as u32;
        let [row, above] = self
            .slots
            .get_disjoint_mut([next, self.latest])
            .expect("there are at least two slots");
        let (pixels, padding) = row.as_flattened_mut().split_at_mut(self.row_bytes);
        write(pixels, &above.as_flattened()[..self.row_bytes]);
        padding.fill(0);
        let differs = with_vectors!(self.instructions, |_vectors| {
            note_changes(row, above, &mut self.changed_at, number)
        });
        if differs {
            self.latest = next;
            if self.channels == 4 {
                let pixels = &row.as_flattened()[..self.row_bytes];
                self.blackened_in_latest =
                    with_vectors!(self.instructions, |_vectors| blackened_in(pixels));
            }
        }
        self.blackened += self.blackened_in_latest;
        self.slot_of_row.push(self.latest);
    }

    /// Equal for rows that are known to be equal.
    pub fn slot_of(&self, row: usize) -> usize {
        self.slot_of_row[row]
    }

    pub fn slot(&self, slot: usize) -> &[Block] {
        &self.slots[slot]
    }
}

/// Marks with the row's `number` each block that differs from the one above. Says whether any did.
#[inline(always)]
fn note_changes(row: &[Block], above: &[Block], changed_at: &mut [u32], number: u32) -> bool {
    let mut any = false;
    for ((block, above), changed_at) in row.iter().zip(above).zip(changed_at) {
        let differs = block != above;
        *changed_at = if differs { number } else { *changed_at };
        any |= differs;
    }
    any
}
