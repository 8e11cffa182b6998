//! The hot path's inner loops, in plain Rust. Their AVX2 and NEON twins give the same bytes.

use std::array::from_fn;

use crate::resample::weights::PRECISION;

/// What one vector holds: 32 bytes of a row, or one four-byte pixel from each of eight rows.
pub(crate) type Block = [u8; 32];

/// Eight pairs of values, which one step can weigh and add.
pub(crate) type Pairs = [[i16; 2]; 8];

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
    pub fn whole(self) -> [i32; 2] {
        [0, 1].map(|tap| (i32::from(self.high[tap]) << 8) + i32::from(self.low[tap]))
    }
}

/// Two neighbouring columns of eight rows, by channel. Only the [`Vectors`] that made one reads it.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct ColumnPair(pub [[[i16; 2]; 8]; 3]);

/// The levels of 32 pixels: every other one from the first, and then from the second.
pub(crate) type EvensAndOdds = [[u16; 16]; 2];

/// What 65,536 parts of Cb and of Cr add to red, green and blue.
pub(crate) const RED_OF_CR: i32 = 91_881;
pub(crate) const GREEN_OF_CB: i32 = -22_554;
pub(crate) const GREEN_OF_CR: i32 = -46_802;
pub(crate) const BLUE_OF_CB: i32 = 116_130;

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
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
}

impl Default for Instructions {
    fn default() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = pulp::x86::V3::try_new() {
            return Self::Avx2(avx2);
        }
        #[cfg(target_arch = "aarch64")]
        if let Some(neon) = pulp::aarch64::Neon::try_new() {
            return Self::Neon(neon);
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
            $crate::vectors::Instructions::Avx2($vectors) => {
                $vectors.vectorize($crate::vectors::once(
                    #[inline(always)]
                    || $work,
                ))
            }
            #[cfg(target_arch = "aarch64")]
            $crate::vectors::Instructions::Neon($vectors) => $work,
        }
    };
}
pub(crate) use with_vectors;

/// A closure that could be called twice is called through a shim, which may not be inlined.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn once<T, Work: FnOnce() -> T>(work: Work) -> Work {
    work
}

pub(crate) trait Vectors: Copy {
    /// The weighted sum of blocks, byte by byte, rounded and clamped.
    fn blend<'a>(self, taps: impl Iterator<Item = (&'a Block, &'a Block, &'a TwoWeights)>)
    -> Block;
    /// Takes the colours of two columns of four-byte pixels.
    fn pair_columns(self, left: &Block, right: &Block) -> ColumnPair;
    /// The weighted sum of columns, as a column of four-byte pixels whose last byte is anything.
    fn blend_columns(self, pairs: &[ColumnPair], weights: &[TwoWeights]) -> Block;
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
    #[inline(always)]
    fn differ(self, one: Block, other: Block) -> bool {
        one != other
    }
    /// The weighted sum of each pair.
    #[inline(always)]
    fn weigh_pairs(self, pairs: Pairs, weights: [i16; 2]) -> [i32; 8] {
        let term =
            |lane: usize, side: usize| i32::from(pairs[lane][side]) * i32::from(weights[side]);
        from_fn(|lane| term(lane, 0).wrapping_add(term(lane, 1)))
    }
    /// Each two neighbouring columns, with a pair for each row, clamped.
    #[inline(always)]
    fn columns_to_pairs(self, rows: &[[i32; 8]; 8]) -> [Pairs; 4] {
        let columns: [[[i32; 8]; 2]; 4] = pulp::cast(self.transpose(&pulp::cast(*rows)));
        let clamped = |value: i32| value.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        columns.map(|[left, right]| from_fn(|row| [clamped(left[row]), clamped(right[row])]))
    }
    /// Eight columns as eight rows, clamped.
    fn columns_to_bytes(self, columns: &[[i32; 8]; 8]) -> [[u8; 8]; 8];
    /// The RGB of 32 pixels, from their luma, Cb and Cr.
    fn paint(self, luma: &[u8; 32], chroma: [EvensAndOdds; 2]) -> [u8; 96];
    /// Undoes PNG's Paeth filter on a run of pixels.
    fn paeth<const N: usize>(self, run: &mut [[u8; N]], filtered: FilteredRun<'_, N>);
}

#[derive(Clone, Copy)]
pub(crate) struct Plain;

impl Vectors for Plain {
    #[inline(always)]
    fn blend<'a>(
        self,
        taps: impl Iterator<Item = (&'a Block, &'a Block, &'a TwoWeights)>,
    ) -> Block {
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
    fn pair_columns(self, left: &Block, right: &Block) -> ColumnPair {
        ColumnPair(from_fn(|channel| {
            from_fn(|row| [left, right].map(|column| column[4 * row + channel].into()))
        }))
    }

    #[inline(always)]
    fn blend_columns(self, pairs: &[ColumnPair], weights: &[TwoWeights]) -> Block {
        let mut sums = [[1 << (PRECISION - 1); 8]; 3];
        for (pair, weights) in pairs.iter().zip(weights) {
            let [of_left, of_right] = weights.whole();
            let levels = pair.0.as_flattened();
            for (sum, &[left, right]) in sums.as_flattened_mut().iter_mut().zip(levels) {
                *sum += i32::from(left) * of_left + i32::from(right) * of_right;
            }
        }
        from_fn(|byte| (sums[byte % 4 % 3][byte / 4] >> PRECISION).clamp(0, 255) as u8)
    }

    #[inline(always)]
    fn columns_to_bytes(self, columns: &[[i32; 8]; 8]) -> [[u8; 8]; 8] {
        from_fn(|row| from_fn(|column| columns[column][row].clamp(0, 255) as u8))
    }

    #[inline(always)]
    fn paint(self, luma: &[u8; 32], chroma: [EvensAndOdds; 2]) -> [u8; 96] {
        let pixels: [[u8; 3]; 32] = from_fn(|pixel| {
            let [cb, cr] = chroma.map(|levels| i32::from(levels[pixel % 2][pixel / 2]) - 128);
            let tints = [
                RED_OF_CR * cr,
                GREEN_OF_CB * cb + GREEN_OF_CR * cr,
                BLUE_OF_CB * cb,
            ];
            tints.map(|tint| (i32::from(luma[pixel]) + ((tint + 32_768) >> 16)).clamp(0, 255) as u8)
        });
        pulp::cast(pixels)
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
pub(crate) fn paeth_prediction(left: u8, up: u8, corner: u8) -> u8 {
    let [left, up, corner] = [left, up, corner].map(i16::from);
    let low = left.min(up);
    let high = left.max(up);
    let pivot = 3 * corner - left - up;
    let middle = if high > pivot { corner } else { low };
    let nearest = if pivot > low { middle } else { high };
    nearest as u8
}
