//! The inner loops in AVX2.

use std::arch::x86_64::{__m128i, __m256i};

use pulp::cast;
use pulp::x86::V3;

use crate::vectors::{Block, FilteredRun, TwoWeights, Vectors};
use crate::weights::PRECISION;

// Byte shuffles: each place names the byte that it takes, and -1 gives zero.
const WIDEN: [i8; 16] = [0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1];
const GREENS: [i8; 16] = [1, -1, 1, -1, 5, -1, 5, -1, 9, -1, 9, -1, 13, -1, 13, -1];
const NARROW: [i8; 16] = [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, -1, -1, -1, -1];

/// A pixel's bytes, each in 16 bits.
#[inline(always)]
fn spread<const N: usize>(cpu: V3, pixel: &[u8; N]) -> __m128i {
    let mut bytes = [0; 4];
    bytes[..N].copy_from_slice(pixel);
    let packed = cpu.sse2._mm_cvtsi32_si128(i32::from_le_bytes(bytes));
    cpu.sse4_1._mm_cvtepu8_epi16(packed)
}

impl Vectors for V3 {
    #[inline(always)]
    fn blend<'a>(self, taps: impl Iterator<Item = (&'a Block, &'a Block, TwoWeights)>) -> Block {
        let cpu = self.avx2;
        let zero = self.avx._mm256_setzero_si256();
        let rounding = self.avx._mm256_set1_epi32(1 << (PRECISION - 1));
        let mut lows = [rounding; 4];
        let mut highs = [zero; 4];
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
                let by_low = cpu._mm256_madd_epi16(quarters[part], low);
                let by_high = cpu._mm256_madd_epi16(quarters[part], high);
                lows[part] = cpu._mm256_add_epi32(lows[part], by_low);
                highs[part] = cpu._mm256_add_epi32(highs[part], by_high);
            }
        }
        let mut levels = lows;
        for (level, high) in levels.iter_mut().zip(highs) {
            let sum = cpu._mm256_add_epi32(*level, cpu._mm256_slli_epi32::<8>(high));
            *level = cpu._mm256_srai_epi32::<PRECISION>(sum);
        }
        let front = cpu._mm256_packs_epi32(levels[0], levels[1]);
        let back = cpu._mm256_packs_epi32(levels[2], levels[3]);
        cast(cpu._mm256_packus_epi16(front, back))
    }

    #[inline(always)]
    fn transpose(self, rows: &[Block; 8]) -> [Block; 8] {
        let cpu = self.avx2;
        let mut rows: [__m256i; 8] = cast(*rows);
        for four in rows.as_chunks_mut::<4>().0 {
            let [a, b, c, d] = *four;
            let ab_front = cpu._mm256_unpacklo_epi32(a, b);
            let ab_back = cpu._mm256_unpackhi_epi32(a, b);
            let cd_front = cpu._mm256_unpacklo_epi32(c, d);
            let cd_back = cpu._mm256_unpackhi_epi32(c, d);
            *four = [
                cpu._mm256_unpacklo_epi64(ab_front, cd_front),
                cpu._mm256_unpackhi_epi64(ab_front, cd_front),
                cpu._mm256_unpacklo_epi64(ab_back, cd_back),
                cpu._mm256_unpackhi_epi64(ab_back, cd_back),
            ];
        }
        for upper in 0..4 {
            let a = rows[upper];
            let b = rows[upper + 4];
            rows[upper] = cpu._mm256_permute2x128_si256::<0x20>(a, b);
            rows[upper + 4] = cpu._mm256_permute2x128_si256::<0x31>(a, b);
        }
        cast(rows)
    }

    #[inline(always)]
    fn widen(self, rgb: &Block) -> Block {
        let cpu = self.avx2;
        // A shuffle cannot cross the middle, so each half gets its four pixels first.
        let order = cast([0, 1, 2, 0, 3, 4, 5, 0i32]);
        let halves = cpu._mm256_permutevar8x32_epi32(cast(*rgb), order);
        cast(cpu._mm256_shuffle_epi8(halves, cast([WIDEN; 2])))
    }

    #[inline(always)]
    fn narrow(self, wide: &Block) -> [u8; 24] {
        let cpu = self.avx2;
        let halves = cpu._mm256_shuffle_epi8(cast(*wide), cast([NARROW; 2]));
        let order = cast([0, 1, 2, 4, 5, 6, 0, 0i32]);
        pulp::cast_lossy(cpu._mm256_permutevar8x32_epi32(halves, order))
    }

    #[inline(always)]
    fn truncate(self, values: [f32; 8]) -> [i32; 8] {
        cast(self.avx._mm256_cvttps_epi32(cast(values)))
    }

    #[inline(always)]
    fn weigh(self, pixels: &Block, weights: [i16; 4], bias: i32) -> [i32; 8] {
        let cpu = self.avx2;
        let [of_red_blue, of_greens]: [i32; 2] = cast(weights);
        let red_blue = cpu._mm256_and_si256(cast(*pixels), cast([0x00FF_00FF; 8]));
        let greens = cpu._mm256_shuffle_epi8(cast(*pixels), cast([GREENS; 2]));
        let sum = cpu._mm256_add_epi32(
            cpu._mm256_madd_epi16(red_blue, cast([of_red_blue; 8])),
            cpu._mm256_madd_epi16(greens, cast([of_greens; 8])),
        );
        cast(cpu._mm256_srai_epi32::<16>(cpu._mm256_sub_epi32(cast([bias; 8]), sum)))
    }

    #[inline(always)]
    fn add_pairs(self, [left, right]: [[i32; 8]; 2]) -> [i32; 8] {
        let sums = self.avx2._mm256_hadd_epi32(cast(left), cast(right));
        cast(self.avx2._mm256_permute4x64_epi64::<0b11_01_10_00>(sums))
    }

    #[inline(always)]
    fn mark_nonzero(self, mask: [u32; 8], values: [i32; 8], bits: &[u32; 8]) -> [u32; 8] {
        let zeros = self.avx2._mm256_cmpeq_epi32(cast(values), cast([0; 8]));
        let marks = self.avx2._mm256_andnot_si256(zeros, cast(*bits));
        cast(self.avx2._mm256_or_si256(cast(mask), marks))
    }

    #[inline(always)]
    fn paeth<const N: usize>(self, run: &mut [[u8; N]], filtered: FilteredRun<'_, N>) {
        let cpu = self.sse2;
        let mut left = spread(self, &filtered.left);
        let mut corner = spread(self, &filtered.corner);
        for (pixel, (residual, up)) in run.iter_mut().zip(filtered.residuals_and_above()) {
            let up = spread(self, up);
            let prediction = paeth_prediction(self, left, up, corner);
            left = cpu._mm_add_epi8(prediction, spread(self, residual));
            corner = up;
            let packed = cpu._mm_cvtsi128_si32(cpu._mm_packus_epi16(left, left));
            pixel.copy_from_slice(&packed.to_le_bytes()[..N]);
        }
    }
}

/// Its plain twin's steps, for all of a pixel's channels at once.
#[inline(always)]
fn paeth_prediction(cpu: V3, left: __m128i, up: __m128i, corner: __m128i) -> __m128i {
    let V3 { sse2, sse4_1, .. } = cpu;
    let thrice_corner = sse2._mm_add_epi16(corner, sse2._mm_add_epi16(corner, corner));
    let pivot = sse2._mm_sub_epi16(sse2._mm_sub_epi16(thrice_corner, up), left);
    let low = sse2._mm_min_epi16(left, up);
    let high = sse2._mm_max_epi16(left, up);
    let middle = sse4_1._mm_blendv_epi8(low, corner, sse2._mm_cmpgt_epi16(high, pivot));
    sse4_1._mm_blendv_epi8(high, middle, sse2._mm_cmpgt_epi16(pivot, low))
}
