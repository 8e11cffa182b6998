//! From a block's coefficients to its samples, with libjpeg's integer arithmetic, at full size or
//! at a half, a quarter or an eighth of it.

use std::array::from_fn;

use crate::jpeg::blocks::{Lanes, ZIGZAG};
use crate::vectors::{Pairs, Vectors};

/// The order of the frequencies, both across and down. Each two are weighed together. The even
/// ones are the same in mirrored samples, and the odd ones are opposite.
const FREQUENCIES: [usize; 8] = [0, 4, 2, 6, 1, 3, 5, 7];

/// For each place in the file's order, where its coefficient is kept.
const KEPT_AT: [u8; 64] = {
    let mut rank = [0; 8];
    let mut place = 0;
    while place < 8 {
        rank[FREQUENCIES[place]] = place;
        place += 1;
    }
    let mut kept_at = [0; 64];
    place = 0;
    while place < 64 {
        let (row, column) = (rank[ZIGZAG[place] / 8], rank[ZIGZAG[place] % 8]);
        kept_at[place] = (row / 2 * 16 + column * 2 + row % 2) as u8;
        place += 1;
    }
    kept_at
};

/// What each frequency adds to each sample of a row's first half, negated so as to fit 16 bits.
/// They have 13 bits of fraction, and one more for each halving of the block.
type Weights = [[i16; 8]];
const FOR_EIGHT: &Weights = &[
    [-8192, -8192, -10703, -4433, -11363, -9633, -6437, -2260],
    [-8192, 8192, -4433, 10704, -9633, 2259, 11362, 6436],
    [-8192, 8192, 4433, -10704, -6437, 11362, -2261, -9633],
    [-8192, -8192, 10703, 4433, -2260, 6436, -9633, 11363],
];
const FOR_FOUR: &Weights = &[
    [-16384, 0, -15137, 6270, -20995, -7373, 4926, 4176],
    [-16384, 0, 15137, -6270, -8697, 17799, -11893, 1730],
];
const FOR_TWO: &Weights = &[[-32768, 0, 0, 0, -29692, 10426, -6967, 5906]];

/// A block's coefficients, or their steps. Only a damaged file's can wrap.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Coefficients([i16; 64]);

impl Coefficients {
    pub const ZERO: Self = Self([0; _]);

    pub fn from_zigzag(values: &[u32]) -> Self {
        let mut kept = Self::ZERO;
        for (place, &value) in values.iter().enumerate() {
            kept.set(place, value as i16);
        }
        kept
    }

    /// `place` is in the file's order.
    #[inline(always)]
    pub fn set(&mut self, place: usize, value: i16) {
        // The remainder changes nothing, and spares a bounds check.
        self.0[usize::from(KEPT_AT[place]) % 64] = value;
    }

    /// With these steps, the samples of a block that has no coefficient but its first.
    #[inline(always)]
    pub fn flat_level(&self, dc: i16) -> u8 {
        let level = (i32::from(dc.wrapping_mul(self.0[0])) + 4) >> 3;
        (level + 128).clamp(0, 255) as u8
    }

    /// The samples are the first `SIDE` of the first `SIDE` rows: 8, 4 or 2.
    #[inline(always)]
    pub fn samples<const SIDE: usize>(&self, vectors: impl Vectors, steps: &Self) -> [[u8; 8]; 8] {
        let scaled: [i16; 64] = from_fn(|place| self.0[place].wrapping_mul(steps.0[place]));
        // The first pass keeps two more bits. The second drops them, and three of scale.
        let down = transform::<SIDE>(vectors, pulp::cast(scaled), 11, 0);
        let both_ways = transform::<SIDE>(vectors, vectors.columns_to_pairs(&down), 18, 128);
        vectors.columns_to_bytes(&both_ways)
    }
}

/// Down each lane.
#[inline(always)]
fn transform<const SIDE: usize>(
    vectors: impl Vectors,
    pairs: [Pairs; 4],
    shift: u32,
    centre: i32,
) -> [Lanes; 8] {
    let weights = match SIDE {
        8 => FOR_EIGHT,
        4 => FOR_FOUR,
        _ => FOR_TWO,
    };
    let shift = shift + (8 / SIDE).ilog2();
    let bias = (centre << shift) + (1 << (shift - 1));
    let mut made = [[0; 8]; 8];
    for (row, weights) in weights.iter().enumerate() {
        let mut terms = [[0; 8]; 4];
        for (place, weights) in weights.as_chunks().0.iter().enumerate() {
            terms[place] = vectors.weigh_pairs(pairs[place], *weights);
        }
        for lane in 0..8 {
            let even = bias
                .wrapping_sub(terms[0][lane])
                .wrapping_sub(terms[1][lane]);
            let odd = terms[2][lane].wrapping_add(terms[3][lane]);
            made[row][lane] = even.wrapping_sub(odd) >> shift;
            made[SIDE - 1 - row][lane] = even.wrapping_add(odd) >> shift;
        }
    }
    made
}
