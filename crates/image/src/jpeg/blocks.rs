//! From 16x16 pixels to six blocks of quantised coefficients, with the integer arithmetic of libjpeg.
//!
//! Every loop runs over eight lanes, which the compiler turns into one vector.

use std::array::from_fn;

use crate::vectors::{Block, Vectors};

pub type Lanes = [i32; 8];
/// Sixteen rows of sixteen RGB pixels, each with room to read a whole vector at its middle.
pub type Tile = [[u8; 56]; 16];

/// The weights of red, blue and green in 65,536ths. They are negated, and green's is in two parts, to fit 16 bits.
const LUMA: [i16; 4] = [-19595, -7471, -19235, -19235];
const CHROMA: [[i16; 4]; 2] = [[11059, -32768, 21709, 0], [-32768, 5329, 27439, 0]];

/// The row-major place of each coefficient, in the order that they are written.
pub const ZIGZAG: [usize; 64] = {
    let (mut order, mut count, mut diagonal) = ([0; 64], 0, 0);
    while diagonal < 15 {
        let mut step = 0;
        while step <= diagonal {
            let row = if diagonal % 2 == 1 {
                step
            } else {
                diagonal - step
            };
            if row < 8 && diagonal - row < 8 {
                order[count] = row * 8 + diagonal - row;
                count += 1;
            }
            step += 1;
        }
        diagonal += 1;
    }
    order
};

/// For each coefficient, its bit in the low and in the high half of a mask in zigzag order.
const MASK_BITS: [[[u32; 8]; 8]; 2] = {
    let (mut bits, mut place) = ([[[0; 8]; 8]; 2], 0);
    while place < 64 {
        bits[place / 32][ZIGZAG[place] / 8][ZIGZAG[place] % 8] = 1 << (place % 32);
        place += 1;
    }
    bits
};

#[derive(Clone, Copy, Default)]
pub struct Coefficients {
    pub values: [Lanes; 8],
    /// Which are not zero, in zigzag order.
    pub mask: u64,
}

/// Division by a step, as a multiplication. The extra half keeps it exact: no quotient then lies near a whole number.
pub struct Quantiser {
    halves: [[f32; 8]; 8],
    reciprocals: [[f32; 8]; 8],
}

impl Quantiser {
    /// `steps` are in zigzag order. The transform leaves its results eight times too large.
    pub fn new(steps: &[u8]) -> Self {
        let mut divisors = [[0.0; 8]; 8];
        ZIGZAG
            .iter()
            .zip(steps)
            .for_each(|(place, &step)| divisors[place / 8][place % 8] = 8.0 * f32::from(step));
        Self {
            halves: divisors.map(|row| row.map(|by| by / 2.0 + 0.5)),
            reciprocals: divisors.map(|row| row.map(f32::recip)),
        }
    }
}

/// The four luma blocks, then Cb and Cr. Chroma rows from `chroma_rows` on repeat the one before.
#[inline(always)]
pub fn of_tile(
    vectors: impl Vectors,
    tile: &Tile,
    chroma_rows: usize,
    quantisers: &[Quantiser; 2],
    made: &mut [Coefficients; 6],
) {
    let mut samples = [[[0; 8]; 8]; 6];
    for (pair, rows) in tile.as_chunks::<2>().0.iter().enumerate() {
        let mut sums = [[[0; 8]; 2]; 2];
        for (row, pixels) in (2 * pair..).zip(rows) {
            for half in 0..2 {
                let eight: &Block = pixels[half * 24..].first_chunk().expect("rows have room");
                let wide = vectors.widen(eight);
                samples[row / 8 * 2 + half][row % 8] =
                    vectors.weigh(&wide, LUMA, 32768 - (128 << 16));
                for (sums, weights) in sums.iter_mut().zip(CHROMA) {
                    let chroma = vectors.weigh(&wide, weights, 32767);
                    sums[half] = from_fn(|lane| sums[half][lane] + chroma[lane]);
                }
            }
        }
        for (block, sums) in samples[4..].iter_mut().zip(&sums) {
            let sums = vectors.add_pairs(*sums);
            // The rounding alternates, so that it favours neither direction.
            block[pair] = if pair < chroma_rows {
                from_fn(|lane| (sums[lane] + 1 + (lane as i32 & 1)) >> 2)
            } else {
                block[pair - 1]
            };
        }
    }
    for (index, (samples, made)) in samples.iter().zip(made).enumerate() {
        let across = transform::<true>(&pulp::cast(vectors.transpose(&pulp::cast(*samples))));
        quantise(
            vectors,
            &transform::<false>(&pulp::cast(vectors.transpose(&pulp::cast(across)))),
            &quantisers[index / 4],
            made,
        );
    }
}

/// The Loeffler, Ligtenberg and Moschytz transform down each lane, in 13-bit fixed point. The first pass keeps two more bits.
#[inline(always)]
fn transform<const FIRST: bool>(rows: &[Lanes; 8]) -> [Lanes; 8] {
    let whole = |value: i32| if FIRST { value << 2 } else { (value + 2) >> 2 };
    let fixed = |value: i32| {
        if FIRST {
            (value + (1 << 10)) >> 11
        } else {
            (value + (1 << 14)) >> 15
        }
    };
    let mut made = [[0; 8]; 8];
    for lane in 0..8 {
        let (sum, gap) = (
            |row: usize| rows[row][lane] + rows[7 - row][lane],
            |row: usize| rows[row][lane] - rows[7 - row][lane],
        );
        let (outer, inner, outer_gap, inner_gap) = (
            sum(0) + sum(3),
            sum(1) + sum(2),
            sum(0) - sum(3),
            sum(1) - sum(2),
        );
        let turned = (outer_gap + inner_gap) * 4433;
        made[0][lane] = whole(outer + inner);
        made[4][lane] = whole(outer - inner);
        made[2][lane] = fixed(turned + outer_gap * 6270);
        made[6][lane] = fixed(turned - inner_gap * 15137);
        let (a, b, c, d) = (gap(0), gap(1), gap(2), gap(3));
        let all = (a + b + c + d) * 9633;
        let (ends, middles, bd, ac) = (
            (a + d) * -7373,
            (b + c) * -20995,
            all - (b + d) * 16069,
            all - (a + c) * 3196,
        );
        made[1][lane] = fixed(a * 12299 + ends + ac);
        made[3][lane] = fixed(b * 25172 + middles + bd);
        made[5][lane] = fixed(c * 16819 + middles + ac);
        made[7][lane] = fixed(d * 2446 + ends + bd);
    }
    made
}

#[inline(always)]
fn quantise(vectors: impl Vectors, block: &[Lanes; 8], by: &Quantiser, made: &mut Coefficients) {
    let mut masks = [[0; 8]; 2];
    for (row, (values, made)) in block.iter().zip(&mut made.values).enumerate() {
        *made = vectors.truncate(from_fn(|lane| {
            let value = values[lane] as f32;
            (value + by.halves[row][lane].copysign(value)) * by.reciprocals[row][lane]
        }));
        for (mask, bits) in masks.iter_mut().zip(&MASK_BITS) {
            *mask = vectors.mark_nonzero(*mask, *made, &bits[row]);
        }
    }
    let whole = |half: &[u32; 8]| u64::from(half.iter().fold(0, |all, bits| all | bits));
    made.mask = whole(&masks[0]) | whole(&masks[1]) << 32;
}
