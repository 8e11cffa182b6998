//! The hot path's inner loops, in plain Rust. Their AVX2 twins give the same bytes.

use std::array::from_fn;

use crate::weights::PRECISION;

/// What one vector holds: 32 bytes of a row, or one four-byte pixel from each of eight rows.
pub(crate) type Block = [u8; 32];

/// The weights of two taps. Multipliers take 16 bits and a weight has 23, so each is split at
/// its low byte.
#[derive(Clone, Copy)]
pub(crate) struct TwoWeights {
    pub low: [i16; 2],
    pub high: [i16; 2],
}

impl TwoWeights {
    pub fn new(weights: [i32; 2]) -> Self {
        Self {
            low: weights.map(|weight| (weight & 255) as i16),
            high: weights.map(|weight| (weight >> 8) as i16),
        }
    }

    #[inline(always)]
    fn whole(self) -> [i32; 2] {
        [0, 1].map(|tap| (i32::from(self.high[tap]) << 8) + i32::from(self.low[tap]))
    }
}

/// All that is needed to undo a PNG filter on a run of pixels of `N` bytes.
#[derive(Clone, Copy)]
pub(crate) struct FilteredRun<'a, const N: usize> {
    pub residuals: &'a [[u8; N]],
    pub above: &'a [[u8; N]],
    /// The pixel to the left of the run.
    pub left: [u8; N],
    /// The pixel above `left`.
    pub corner: [u8; N],
}

impl<'a, const N: usize> FilteredRun<'a, N> {
    #[inline(always)]
    pub fn residuals_and_above(self) -> impl Iterator<Item = (&'a [u8; N], &'a [u8; N])> {
        self.residuals.iter().zip(self.above)
    }
}

/// The instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Instructions {
    Plain,
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
}

impl Default for Instructions {
    fn default() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = pulp::x86::V3::try_new() {
            return Self::Avx2(avx2);
        }
        Self::Plain
    }
}

/// Compiles `$work` for each kind of [`Instructions`]. Only what is inlined into it gains.
macro_rules! with_vectors {
    ($instructions:expr, |$vectors:ident| $work:expr) => {
        match $instructions {
            $crate::vectors::Instructions::Plain => {
                let $vectors = $crate::vectors::Plain;
                $work
            }
            #[cfg(target_arch = "x86_64")]
            $crate::vectors::Instructions::Avx2($vectors) => $vectors.vectorize(
                #[inline(always)]
                || $work,
            ),
        }
    };
}
pub(crate) use with_vectors;

pub(crate) trait Vectors: Copy {
    /// The weighted sum of blocks, byte by byte, rounded and clamped.
    fn blend<'a>(self, taps: impl Iterator<Item = (&'a Block, &'a Block, TwoWeights)>) -> Block;
    /// Swaps the rows and columns of eight by eight four-byte pixels.
    fn transpose(self, rows: &[Block; 8]) -> [Block; 8];
    /// Spreads the first eight three-byte pixels over four bytes each.
    fn widen(self, rgb: &Block) -> Block;
    /// The reverse of `widen`.
    fn narrow(self, wide: &Block) -> [u8; 24];
    /// For each four-byte pixel, the high half of `bias` less its red, blue, green and green
    /// again, so weighted.
    fn weigh(self, pixels: &Block, weights: [i16; 4], bias: i32) -> [i32; 8];
    /// The sum of each two neighbours, of sixteen.
    fn add_pairs(self, values: [[i32; 8]; 2]) -> [i32; 8];
    /// `mask`, with each lane's `bits` added where its value is not zero.
    fn mark_nonzero(self, mask: [u32; 8], values: [i32; 8], bits: &[u32; 8]) -> [u32; 8];
    /// Rounds towards zero.
    fn truncate(self, values: [f32; 8]) -> [i32; 8];
    /// Undoes PNG's Paeth filter on a run of pixels.
    fn paeth<const N: usize>(self, run: &mut [[u8; N]], filtered: FilteredRun<'_, N>);
}

#[derive(Clone, Copy)]
pub(crate) struct Plain;

impl Vectors for Plain {
    #[inline(always)]
    fn blend<'a>(self, taps: impl Iterator<Item = (&'a Block, &'a Block, TwoWeights)>) -> Block {
        let mut sums = [1 << (PRECISION - 1); 32];
        for (a, b, weights) in taps {
            let [of_a, of_b] = weights.whole();
            for (sum, (&a, &b)) in sums.iter_mut().zip(a.iter().zip(b)) {
                *sum += i32::from(a) * of_a + i32::from(b) * of_b;
            }
        }
        sums.map(|sum| (sum >> PRECISION).clamp(0, 255) as u8)
    }

    #[inline(always)]
    fn transpose(self, rows: &[Block; 8]) -> [Block; 8] {
        let pixels: [[u32; 8]; 8] = pulp::cast(*rows);
        pulp::cast::<[[u32; 8]; 8], _>(from_fn(|column| from_fn(|row| pixels[row][column])))
    }

    #[inline(always)]
    fn widen(self, rgb: &Block) -> Block {
        from_fn(|byte| {
            if byte % 4 == 3 {
                0
            } else {
                rgb[byte / 4 * 3 + byte % 4]
            }
        })
    }

    #[inline(always)]
    fn narrow(self, wide: &Block) -> [u8; 24] {
        from_fn(|byte| wide[byte / 3 * 4 + byte % 3])
    }

    #[inline(always)]
    fn truncate(self, values: [f32; 8]) -> [i32; 8] {
        values.map(|value| value as i32)
    }

    #[inline(always)]
    fn weigh(self, pixels: &Block, weights: [i16; 4], bias: i32) -> [i32; 8] {
        const CHANNELS: [usize; 4] = [0, 2, 1, 1];
        let term = |lane: usize, place: usize| {
            i32::from(pixels[4 * lane + CHANNELS[place]]) * i32::from(weights[place])
        };
        from_fn(|lane| (bias - term(lane, 0) - term(lane, 1) - term(lane, 2) - term(lane, 3)) >> 16)
    }

    #[inline(always)]
    fn add_pairs(self, values: [[i32; 8]; 2]) -> [i32; 8] {
        let values = values.as_flattened();
        from_fn(|lane| values[2 * lane] + values[2 * lane + 1])
    }

    #[inline(always)]
    fn mark_nonzero(self, mask: [u32; 8], values: [i32; 8], bits: &[u32; 8]) -> [u32; 8] {
        from_fn(|lane| mask[lane] | if values[lane] == 0 { 0 } else { bits[lane] })
    }

    #[inline(always)]
    fn paeth<const N: usize>(self, run: &mut [[u8; N]], filtered: FilteredRun<'_, N>) {
        let mut left = filtered.left;
        let mut corner = filtered.corner;
        for (pixel, (residual, &up)) in run.iter_mut().zip(filtered.residuals_and_above()) {
            *pixel = from_fn(|channel| {
                let prediction = paeth_prediction(left[channel], up[channel], corner[channel]);
                residual[channel].wrapping_add(prediction)
            });
            left = *pixel;
            corner = up;
        }
    }
}

/// Whichever of the three is nearest to `left + up - corner`, in a form that needs no branch.
#[inline(always)]
fn paeth_prediction(left: u8, up: u8, corner: u8) -> u8 {
    let [left, up, corner] = [left, up, corner].map(i16::from);
    let low = left.min(up);
    let high = left.max(up);
    let pivot = 3 * corner - left - up;
    let middle = if high > pivot { corner } else { low };
    let nearest = if pivot > low { middle } else { high };
    nearest as u8
}
