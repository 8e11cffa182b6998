//! Writes baseline 4:2:0 JPEG with optimised tables, byte for byte as libjpeg does.
//!
//! It is faster on screenshots than the general encoder, because a tile that repeats the last is not transformed again.

mod blocks;
pub mod header;
mod huffman;

use self::blocks::{Coefficients, Quantiser, Tile, ZIGZAG};
use self::huffman::Table;
use super::vectors::{Instructions, Vectors, with_vectors};
use optotype_base::geom::Size;

const END_OF_BLOCK: usize = 0x00;
const SIXTEEN_ZEROS: usize = 0xF0;
const TILE_BYTES: usize = 48;

/// A symbol, as its table's number times 256 plus its own, and the bits that follow its code.
#[derive(Clone, Copy)]
struct Token {
    symbol: u16,
    bits: u16,
}

#[derive(Default)]
pub struct JpegWriter {
    /// The tables depend on the whole image, so its symbols wait here.
    tokens: Vec<Token>,
}

impl JpegWriter {
    pub fn write(
        &mut self,
        instructions: Instructions,
        rgb: &[u8],
        size: Size,
        quality: u8,
    ) -> Vec<u8> {
        let steps: Vec<u8> = header::steps(quality.into())
            .map(|step| step as u8)
            .take(128)
            .collect();
        let quantisers = [&steps[..64], &steps[64..]].map(Quantiser::new);
        self.tokens.clear();
        with_vectors!(instructions, |vectors| self.tokenise(
            vectors,
            rgb,
            size,
            &quantisers
        ));
        let mut counts = [0; 1024];
        self.tokens
            .iter()
            .for_each(|token| counts[usize::from(token.symbol) % 1024] += 1);
        let tables: Vec<Table> = counts.chunks(256).map(Table::for_counts).collect();

        let mut file = Vec::with_capacity(self.tokens.len() + 1024);
        file.extend([0xFF, 0xD8]);
        let mut segment = |kind: u8, parts: &[&[u8]]| {
            let body = parts.concat();
            file.extend(
                [
                    &[0xFF, kind],
                    &(body.len() as u16 + 2).to_be_bytes(),
                    &body[..],
                ]
                .concat(),
            );
        };
        segment(0xE0, &[b"JFIF\0", &[1, 1, 0, 0, 1, 0, 1, 0, 0]]);
        (0..)
            .zip(steps.chunks(64))
            .for_each(|(id, steps)| segment(0xDB, &[&[id], steps]));
        let [height, width] = [size.height, size.width].map(|side| (side as u16).to_be_bytes());
        segment(
            0xC0,
            &[
                &[8],
                &height,
                &width,
                &[3, 1, 0x22, 0, 2, 0x11, 1, 3, 0x11, 1],
            ],
        );
        [0x00, 0x10, 0x01, 0x11]
            .into_iter()
            .zip(&tables)
            .for_each(|(id, table)| segment(0xC4, &[&[id], &table.stored]));
        segment(0xDA, &[&[3, 1, 0x00, 2, 0x11, 3, 0x11, 0, 63, 0]]);
        self.write_scan(&tables, &mut file);
        file.extend([0xFF, 0xD9]);
        file
    }

    #[inline(always)]
    fn tokenise(
        &mut self,
        vectors: impl Vectors,
        rgb: &[u8],
        size: Size,
        quantisers: &[Quantiser; 2],
    ) {
        let (width, height) = (size.width as usize, size.height as usize);
        let (mut tile, mut made, mut last_dc): (Tile, _, _) =
            ([[0; _]; _], [Coefficients::default(); 6], [0; 3]);
        for top in (0..height).step_by(16) {
            for left in (0..width).step_by(16) {
                let mut changed = left == 0;
                for (row, held) in (top..).zip(&mut tile) {
                    changed |= copy_pixels(
                        &rgb[row.min(height - 1) * width * 3..][left * 3..width * 3],
                        held,
                    );
                }
                if changed {
                    blocks::of_tile(
                        vectors,
                        &tile,
                        (height - top).div_ceil(2),
                        quantisers,
                        &mut made,
                    );
                }
                for (index, block) in made.iter().enumerate() {
                    let (dc, table) = (&mut last_dc[index.saturating_sub(3)], index / 4 * 512);
                    // A block wholly past the edge only fills its tile.
                    if index < 4 && (left + index % 2 * 8 >= width || top + index / 2 * 8 >= height)
                    {
                        self.push(table, 0);
                        self.push(table + 256 + END_OF_BLOCK, 0);
                    } else {
                        self.push(
                            table,
                            block.values[0][0] - std::mem::replace(dc, block.values[0][0]),
                        );
                        self.push_ac(table + 256, block);
                    }
                }
            }
        }
    }

    /// The symbol's low four bits become the number of bits in `value`.
    #[inline(always)]
    fn push(&mut self, symbol: usize, value: i32) {
        let length = 32 - value.unsigned_abs().leading_zeros();
        let bits = (value + (value >> 31)) & ((1 << length) - 1);
        self.tokens.push(Token {
            symbol: symbol as u16 | length as u16,
            bits: bits as u16,
        });
    }

    #[inline(always)]
    fn push_ac(&mut self, table: usize, block: &Coefficients) {
        let (mut mask, mut last) = (block.mask & !1, 0);
        while mask != 0 {
            let place = mask.trailing_zeros() as usize;
            let zeros = place - last - 1;
            for _ in 0..zeros / 16 {
                self.push(table + SIXTEEN_ZEROS, 0);
            }
            self.push(
                table + zeros % 16 * 16,
                block.values.as_flattened()[ZIGZAG[place] % 64],
            );
            (mask, last) = (mask & (mask - 1), place);
        }
        if last < 63 {
            self.push(table + END_OF_BLOCK, 0);
        }
    }

    fn write_scan(&self, tables: &[Table], file: &mut Vec<u8>) {
        let codes: Vec<(u16, u8)> = tables.iter().flat_map(|table| table.codes).collect();
        let (mut pending, mut count) = (0u64, 0);
        for &Token { symbol, bits } in &self.tokens {
            let ((code, length), extra) = (codes[usize::from(symbol)], symbol & 15);
            pending = (pending << length | u64::from(code)) << extra | u64::from(bits);
            count += u16::from(length) + extra;
            if count >= 32 {
                count -= 32;
                write_stuffed(&((pending >> count) as u32).to_be_bytes(), file);
            }
        }
        // The last byte is filled with ones.
        let last = (pending << 32 | u64::from(u32::MAX)) >> count;
        write_stuffed(
            &(last as u32).to_be_bytes()[..usize::from(count).div_ceil(8)],
            file,
        );
    }
}

/// Whether `held` may have changed. Past the end of the row, its last pixel repeats.
#[inline(always)]
fn copy_pixels(row: &[u8], held: &mut [u8; 56]) -> bool {
    let held = held.first_chunk_mut::<TILE_BYTES>().expect("it has room");
    let Some(pixels) = row.first_chunk() else {
        held[..row.len()].copy_from_slice(row);
        held[row.len()..]
            .as_chunks_mut::<3>()
            .0
            .fill(*row.last_chunk().expect("a tile has a pixel"));
        return true;
    };
    let differs = held != pixels;
    *held = *pixels;
    differs
}

/// 0xFF would start a marker, so a zero follows it.
#[inline(always)]
fn write_stuffed(bytes: &[u8], file: &mut Vec<u8>) {
    if bytes.iter().all(|&byte| byte != 0xFF) {
        return file.extend_from_slice(bytes);
    }
    bytes
        .iter()
        .for_each(|&byte| file.extend_from_slice(&[byte, 0][..1 + usize::from(byte == 0xFF)]));
}
