//! From an image to the symbols that a JPEG's Huffman codes stand for.
//!
//! This is faster on screenshots than the general encoder, because a tile that repeats the last is
//! not transformed again.

use std::array::from_fn;

use super::blocks::{self, Coefficients, LUMA_BLOCKS, Quantiser, Tile, TileRow, ZIGZAG};
use crate::vectors::Vectors;

pub(super) const SYMBOLS_PER_TABLE: usize = 256;
/// Luma and chroma each have a table for DC coefficients, and then one for AC coefficients.
pub(super) const ALL_SYMBOLS: usize = 4 * SYMBOLS_PER_TABLE;
const END_OF_BLOCK: usize = 0x00;
const SIXTEEN_ZEROS: usize = 0xF0;
const TILE_SIDE: usize = 16;
/// No block has more tokens than coefficients.
const TILE_ROOM: usize = (6 * 64usize).next_power_of_two();
const TILE_ROW_BYTES: usize = TILE_SIDE * 3;

#[derive(Clone, Copy, Default)]
pub(super) struct Token {
    /// Its table's number times 256, plus its own number.
    pub symbol: u16,
    /// What follows the symbol's code.
    pub value_bits: u16,
}

/// How many bits follow the symbol's code.
pub(super) fn value_length_of(symbol: usize) -> u32 {
    symbol as u32 & 15
}

pub(super) struct Tokens {
    list: Vec<Token>,
    /// By symbol.
    pub counts: [u32; ALL_SYMBOLS],
    /// The latest DC coefficient of luma, Cb and Cr.
    last_dc: [i32; 3],
}

impl Default for Tokens {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            counts: [0; _],
            last_dc: [0; _],
        }
    }
}

impl Tokens {
    pub fn as_slice(&self) -> &[Token] {
        &self.list
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.counts.fill(0);
        self.last_dc.fill(0);
    }

    /// Adds the tokens of the image's next rows, which are whole tiles unless they are its last.
    #[inline(always)]
    pub fn add_strip(
        &mut self,
        vectors: impl Vectors,
        rgb: &[u8],
        width: usize,
        quantisers: &[Quantiser; 2],
    ) {
        let height = rgb.len() / (width * 3);
        let mut tile: Tile = [[0; _]; _];
        let mut tile_blocks = [Coefficients::default(); 6];
        let mut tile_tokens = [Token::default(); _];
        for top in (0..height).step_by(TILE_SIDE) {
            // Past the bottom of the image, its last row repeats.
            let rows: [&[u8]; TILE_SIDE] =
                from_fn(|row| &rgb[(top + row).min(height - 1) * width * 3..][..width * 3]);
            for left in (0..width).step_by(TILE_SIDE) {
                let mut changed = left == 0;
                for (row, tile_row) in rows.iter().zip(&mut tile) {
                    changed |= copy_pixels(&row[left * 3..], tile_row);
                }
                if changed {
                    let chroma_rows = (height - top).div_ceil(2);
                    blocks::of_tile(vectors, &tile, chroma_rows, quantisers, &mut tile_blocks);
                }
                let mut made = TileTokens {
                    list: &mut tile_tokens,
                    length: 0,
                    counts: &mut self.counts,
                    last_dc: &mut self.last_dc,
                };
                made.push_tile(&tile_blocks, width - left, height - top);
                self.list.extend_from_slice(&made.list[..made.length]);
            }
        }
    }
}

/// One tile's tokens. A list that cannot grow lets its length stay in a register.
struct TileTokens<'a> {
    list: &'a mut [Token; TILE_ROOM],
    length: usize,
    counts: &'a mut [u32; ALL_SYMBOLS],
    last_dc: &'a mut [i32; 3],
}

impl TileTokens<'_> {
    /// The columns and rows that remain are counted from the tile's corner.
    #[inline(always)]
    fn push_tile(
        &mut self,
        blocks: &[Coefficients; 6],
        columns_remaining: usize,
        rows_remaining: usize,
    ) {
        for (index, block) in blocks.iter().enumerate() {
            let dc_table = index / LUMA_BLOCKS * 2 * SYMBOLS_PER_TABLE;
            let ac_table = dc_table + SYMBOLS_PER_TABLE;
            let past_the_edge = index < LUMA_BLOCKS
                && (index % 2 * 8 >= columns_remaining || index / 2 * 8 >= rows_remaining);
            if past_the_edge {
                // Such a block only fills its tile.
                self.push(dc_table, 0);
                self.push(ac_table + END_OF_BLOCK, 0);
                continue;
            }
            let component = index.saturating_sub(LUMA_BLOCKS - 1);
            let dc = block.values[0][0];
            self.push(dc_table, dc - self.last_dc[component]);
            self.last_dc[component] = dc;
            self.push_ac(ac_table, block);
        }
    }

    #[inline(always)]
    fn push_ac(&mut self, table: usize, block: &Coefficients) {
        let mut remaining = block.nonzero & !1;
        let mut last_place = 0;
        while remaining != 0 {
            let place = remaining.trailing_zeros() as usize;
            let zeros = place - last_place - 1;
            for _ in 0..zeros / 16 {
                self.push(table + SIXTEEN_ZEROS, 0);
            }
            let value = block.values.as_flattened()[ZIGZAG[place] % 64];
            self.push(table + zeros % 16 * 16, value);
            remaining &= remaining - 1;
            last_place = place;
        }
        if last_place < 63 {
            self.push(table + END_OF_BLOCK, 0);
        }
    }

    /// The symbol's low four bits become the number of bits in `value`.
    #[inline(always)]
    fn push(&mut self, symbol: usize, value: i32) {
        let length = 32 - value.unsigned_abs().leading_zeros();
        // A negative value is stored as one less than itself.
        let bits = (value + (value >> 31)) & ((1 << length) - 1);
        // The remainders change nothing, and spare bounds checks.
        let symbol = (symbol | length as usize) % ALL_SYMBOLS;
        self.counts[symbol] += 1;
        self.list[self.length % TILE_ROOM] = Token {
            symbol: symbol as u16,
            value_bits: bits as u16,
        };
        self.length += 1;
    }
}

/// Says whether `tile_row` may have changed. Past the end of `row`, its last pixel repeats.
#[inline(always)]
fn copy_pixels(row: &[u8], tile_row: &mut TileRow) -> bool {
    let held = tile_row
        .first_chunk_mut::<TILE_ROW_BYTES>()
        .expect("it has room");
    let Some(pixels) = row.first_chunk() else {
        let last_pixel = *row.last_chunk().expect("a tile has a pixel");
        let (inside, past_the_end) = held.split_at_mut(row.len());
        inside.copy_from_slice(row);
        past_the_end.as_chunks_mut::<3>().0.fill(last_pixel);
        return true;
    };
    let differs = held != pixels;
    *held = *pixels;
    differs
}
