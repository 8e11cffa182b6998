//! The hot path's inner loops, once in plain Rust and once in AVX2. Both give the same bytes.

use std::array::from_fn;

use super::weights::PRECISION;

/// What one vector holds: 32 bytes of a row, or one four-byte pixel from each of eight rows.
pub type Block = [u8; 32];

/// The weights of two taps. Multipliers take 16 bits and a weight has 23, so each is split at its low byte.
#[derive(Clone, Copy)]
pub struct TwoWeights {
    low: [i16; 2],
    high: [i16; 2],
}

impl TwoWeights {
    pub fn new(weights: [i32; 2]) -> Self {
        Self { low: weights.map(|weight| (weight & 255) as i16), high: weights.map(|weight| (weight >> 8) as i16) }
    }
}

/// The instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub enum Instructions {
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
            $crate::imaging::vectors::Instructions::Plain => {
                let $vectors = $crate::imaging::vectors::Plain;
                $work
            }
            #[cfg(target_arch = "x86_64")]
            $crate::imaging::vectors::Instructions::Avx2($vectors) => $vectors.vectorize(
                #[inline(always)]
                || $work,
            ),
        }
    };
}
pub(super) use with_vectors;

pub trait Vectors: Copy {
    /// The weighted sum of blocks, byte by byte, rounded and clamped.
    fn blend<'a>(self, taps: impl Iterator<Item = (&'a Block, &'a Block, TwoWeights)>) -> Block;
    /// Swaps the rows and columns of eight by eight four-byte pixels.
    fn transpose(self, rows: &[Block; 8]) -> [Block; 8];
    /// Spreads the first eight three-byte pixels over four bytes each.
    fn widen(self, rgb: &Block) -> Block;
    /// The reverse of `widen`.
    fn narrow(self, wide: &Block) -> [u8; 24];
    /// Rounds towards zero.
    fn truncate(self, values: [f32; 8]) -> [i32; 8];
    /// Undoes PNG's Paeth filter on a run of pixels, given those to the left of the run and above that one.
    fn paeth<const N: usize>(self, run: &mut [[u8; N]], rest: &[[u8; N]], above: &[[u8; N]], before: [[u8; N]; 2]);
}

#[derive(Clone, Copy)]
pub struct Plain;

impl Vectors for Plain {
    #[inline(always)]
    fn blend<'a>(self, taps: impl Iterator<Item = (&'a Block, &'a Block, TwoWeights)>) -> Block {
        let mut sums = [1 << (PRECISION - 1); 32];
        for (a, b, TwoWeights { low, high }) in taps {
            let [of_a, of_b] = [0, 1].map(|tap| (i32::from(high[tap]) << 8) + i32::from(low[tap]));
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
        from_fn(|byte| if byte % 4 == 3 { 0 } else { rgb[byte / 4 * 3 + byte % 4] })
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
    fn paeth<const N: usize>(self, run: &mut [[u8; N]], rest: &[[u8; N]], above: &[[u8; N]], before: [[u8; N]; 2]) {
        let [mut left, mut corner] = before;
        for (pixel, (rest, &up)) in run.iter_mut().zip(rest.iter().zip(above)) {
            *pixel = from_fn(|channel| {
                let [left, up, corner] = [left[channel], up[channel], corner[channel]].map(i16::from);
                let (low, high, pivot) = (left.min(up), left.max(up), 3 * corner - left - up);
                let middle = if high > pivot { corner } else { low };
                rest[channel].wrapping_add(if pivot > low { middle } else { high } as u8)
            });
            (left, corner) = (*pixel, up);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m128i, __m256i};

    use pulp::cast;
    use pulp::x86::V3;

    use super::{Block, PRECISION, TwoWeights, Vectors};

    const WIDEN: [i8; 16] = [0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1];
    const NARROW: [i8; 16] = [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, -1, -1, -1, -1];

    #[inline(always)]
    fn spread<const N: usize>(cpu: V3, pixel: &[u8; N]) -> __m128i {
        let mut bytes = [0; 4];
        bytes[..N].copy_from_slice(pixel);
        cpu.sse4_1._mm_cvtepu8_epi16(cpu.sse2._mm_cvtsi32_si128(i32::from_le_bytes(bytes)))
    }

    impl Vectors for V3 {
        #[inline(always)]
        fn blend<'a>(self, taps: impl Iterator<Item = (&'a Block, &'a Block, TwoWeights)>) -> Block {
            let (cpu, zero) = (self.avx2, self.avx._mm256_setzero_si256());
            let (mut lows, mut highs) = ([self.avx._mm256_set1_epi32(1 << (PRECISION - 1)); 4], [zero; 4]);
            for (a, b, weights) in taps {
                let low = self.avx._mm256_set1_epi32(cast(weights.low));
                let high = self.avx._mm256_set1_epi32(cast(weights.high));
                let front = cpu._mm256_unpacklo_epi8(cast(*a), cast(*b));
                let back = cpu._mm256_unpackhi_epi8(cast(*a), cast(*b));
                let quarters = [
                    cpu._mm256_unpacklo_epi8(front, zero),
                    cpu._mm256_unpackhi_epi8(front, zero),
                    cpu._mm256_unpacklo_epi8(back, zero),
                    cpu._mm256_unpackhi_epi8(back, zero),
                ];
                for part in 0..4 {
                    lows[part] = cpu._mm256_add_epi32(lows[part], cpu._mm256_madd_epi16(quarters[part], low));
                    highs[part] = cpu._mm256_add_epi32(highs[part], cpu._mm256_madd_epi16(quarters[part], high));
                }
            }
            for (low, high) in lows.iter_mut().zip(highs) {
                *low = cpu._mm256_srai_epi32::<PRECISION>(cpu._mm256_add_epi32(*low, cpu._mm256_slli_epi32::<8>(high)));
            }
            let [a, b, c, d] = lows;
            cast(cpu._mm256_packus_epi16(cpu._mm256_packs_epi32(a, b), cpu._mm256_packs_epi32(c, d)))
        }

        #[inline(always)]
        fn transpose(self, rows: &[Block; 8]) -> [Block; 8] {
            let cpu = self.avx2;
            let mut rows: [__m256i; 8] = cast(*rows);
            for four in rows.as_chunks_mut::<4>().0 {
                let [a, b, c, d] = *four;
                let (ab_front, ab_back) = (cpu._mm256_unpacklo_epi32(a, b), cpu._mm256_unpackhi_epi32(a, b));
                let (cd_front, cd_back) = (cpu._mm256_unpacklo_epi32(c, d), cpu._mm256_unpackhi_epi32(c, d));
                *four = [
                    cpu._mm256_unpacklo_epi64(ab_front, cd_front),
                    cpu._mm256_unpackhi_epi64(ab_front, cd_front),
                    cpu._mm256_unpacklo_epi64(ab_back, cd_back),
                    cpu._mm256_unpackhi_epi64(ab_back, cd_back),
                ];
            }
            for upper in 0..4 {
                let (a, b) = (rows[upper], rows[upper + 4]);
                rows[upper] = cpu._mm256_permute2x128_si256::<0x20>(a, b);
                rows[upper + 4] = cpu._mm256_permute2x128_si256::<0x31>(a, b);
            }
            cast(rows)
        }

        #[inline(always)]
        fn widen(self, rgb: &Block) -> Block {
            let halves = self.avx2._mm256_permutevar8x32_epi32(cast(*rgb), cast([0, 1, 2, 0, 3, 4, 5, 0i32]));
            cast(self.avx2._mm256_shuffle_epi8(halves, cast([WIDEN; 2])))
        }

        #[inline(always)]
        fn narrow(self, wide: &Block) -> [u8; 24] {
            let halves = self.avx2._mm256_shuffle_epi8(cast(*wide), cast([NARROW; 2]));
            pulp::cast_lossy(self.avx2._mm256_permutevar8x32_epi32(halves, cast([0, 1, 2, 4, 5, 6, 0, 0i32])))
        }

        #[inline(always)]
        fn truncate(self, values: [f32; 8]) -> [i32; 8] {
            cast(self.avx._mm256_cvttps_epi32(cast(values)))
        }

        #[inline(always)]
        fn paeth<const N: usize>(self, run: &mut [[u8; N]], rest: &[[u8; N]], above: &[[u8; N]], before: [[u8; N]; 2]) {
            let cpu = self.sse2;
            let (mut left, mut corner) = (spread(self, &before[0]), spread(self, &before[1]));
            for (pixel, (rest, up)) in run.iter_mut().zip(rest.iter().zip(above)) {
                let up = spread(self, up);
                let thrice = cpu._mm_add_epi16(corner, cpu._mm_add_epi16(corner, corner));
                let pivot = cpu._mm_sub_epi16(cpu._mm_sub_epi16(thrice, up), left);
                let (low, high) = (cpu._mm_min_epi16(left, up), cpu._mm_max_epi16(left, up));
                let middle = self.sse4_1._mm_blendv_epi8(low, corner, cpu._mm_cmpgt_epi16(high, pivot));
                let guess = self.sse4_1._mm_blendv_epi8(high, middle, cpu._mm_cmpgt_epi16(pivot, low));
                (left, corner) = (cpu._mm_add_epi8(guess, spread(self, rest)), up);
                pixel.copy_from_slice(&cpu._mm_cvtsi128_si32(cpu._mm_packus_epi16(left, left)).to_le_bytes()[..N]);
            }
        }
    }
}
