//! A ring of rows, in which no vector straddles two cache lines.

use std::ops::Range;

use crate::vectors::Block;

const CACHE_LINE: usize = 64;

#[derive(Default)]
pub(crate) struct Slots {
    bytes: Vec<u8>,
    /// The first of them that starts a cache line.
    start: usize,
    count: usize,
    row_blocks: usize,
}

impl Slots {
    /// Makes it `count` rows of zeros.
    pub fn clear(&mut self, count: usize, row_blocks: usize) {
        self.bytes.clear();
        self.bytes
            .resize(count * row_blocks * size_of::<Block>() + CACHE_LINE, 0);
        self.start = self.bytes.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        self.count = count;
        self.row_blocks = row_blocks;
    }

    #[inline(always)]
    pub fn place_of(&self, rank: usize) -> usize {
        rank % self.count
    }

    #[inline(always)]
    pub fn get(&self, rank: usize) -> &[Block] {
        &self.bytes[self.start..].as_chunks().0[self.blocks_of(rank)]
    }

    /// The slot after that of `rank`, and then its own.
    #[inline(always)]
    pub fn next_and_latest(&mut self, rank: usize) -> [&mut [Block]; 2] {
        let places = [self.blocks_of(rank + 1), self.blocks_of(rank)];
        let (blocks, _) = self.bytes[self.start..].as_chunks_mut();
        let both = blocks.get_disjoint_mut(places);
        both.expect("there are at least two slots")
    }

    #[inline(always)]
    fn blocks_of(&self, rank: usize) -> Range<usize> {
        let first = self.place_of(rank) * self.row_blocks;
        first..first + self.row_blocks
    }
}
