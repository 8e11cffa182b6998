//! The inner loops in AVX2.

use std::arch::x86_64::{__m128i, __m256i};

use pulp::cast;
use pulp::x86::V3;

use super::vectors::{Block, TwoWeights, Vectors};
use super::weights::PRECISION;

const WIDEN: [i8; 16] = [0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1];
const GREENS: [i8; 16] = [1, -1, 1, -1, 5, -1, 5, -1, 9, -1, 9, -1, 13, -1, 13, -1];
const NARROW: [i8; 16] = [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, -1, -1, -1, -1];

#[inline(always)]
fn spread<const N: usize>(cpu: V3, pixel: &[u8; N]) -> __m128i {
    let mut bytes = [0; 4];
    bytes[..N].copy_from_slice(pixel);
    cpu.sse4_1
        ._mm_cvtepu8_epi16(cpu.sse2._mm_cvtsi32_si128(i32::from_le_bytes(bytes)))
}

impl Vectors for V3 {
    #[inline(always)]
    fn blend<'a>(self, taps: impl Iterator<Item = (&'a Block, &'a Block, TwoWeights)>) -> Block {
        let (cpu, zero) = (self.avx2, self.avx._mm256_setzero_si256());
        let (mut lows, mut highs) = (
            [self.avx._mm256_set1_epi32(1 << (PRECISION - 1)); 4],
            [zero; 4],
        );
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
                lows[part] =
                    cpu._mm256_add_epi32(lows[part], cpu._mm256_madd_epi16(quarters[part], low));
                highs[part] =
                    cpu._mm256_add_epi32(highs[part], cpu._mm256_madd_epi16(quarters[part], high));
            }
        }
        for (low, high) in lows.iter_mut().zip(highs) {
            *low = cpu._mm256_srai_epi32::<PRECISION>(
                cpu._mm256_add_epi32(*low, cpu._mm256_slli_epi32::<8>(high)),
            );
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
            let (ab_front, ab_back) = (
                cpu._mm256_unpacklo_epi32(a, b),
                cpu._mm256_unpackhi_epi32(a, b),
            );
            let (cd_front, cd_back) = (
                cpu._mm256_unpacklo_epi32(c, d),
                cpu._mm256_unpackhi_epi32(c, d),
            );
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
        let halves = self
            .avx2
            ._mm256_permutevar8x32_epi32(cast(*rgb), cast([0, 1, 2, 0, 3, 4, 5, 0i32]));
        cast(self.avx2._mm256_shuffle_epi8(halves, cast([WIDEN; 2])))
    }

    #[inline(always)]
    fn narrow(self, wide: &Block) -> [u8; 24] {
        let halves = self
            .avx2
            ._mm256_shuffle_epi8(cast(*wide), cast([NARROW; 2]));
        pulp::cast_lossy(
            self.avx2
                ._mm256_permutevar8x32_epi32(halves, cast([0, 1, 2, 4, 5, 6, 0, 0i32])),
        )
    }

    #[inline(always)]
    fn truncate(self, values: [f32; 8]) -> [i32; 8] {
        cast(self.avx._mm256_cvttps_epi32(cast(values)))
    }

    #[inline(always)]
    fn weigh(self, pixels: &Block, weights: [i16; 4], bias: i32) -> [i32; 8] {
        let (cpu, weights) = (self.avx2, cast::<_, [i32; 2]>(weights));
        let red_blue = cpu._mm256_and_si256(cast(*pixels), cast([0x00FF_00FF; 8]));
        let greens = cpu._mm256_shuffle_epi8(cast(*pixels), cast([GREENS; 2]));
        let sum = cpu._mm256_add_epi32(
            cpu._mm256_madd_epi16(red_blue, cast([weights[0]; 8])),
            cpu._mm256_madd_epi16(greens, cast([weights[1]; 8])),
        );
        cast(cpu._mm256_srai_epi32::<16>(cpu._mm256_sub_epi32(cast([bias; 8]), sum)))
    }

    #[inline(always)]
    fn add_pairs(self, [left, right]: [[i32; 8]; 2]) -> [i32; 8] {
        cast(self.avx2._mm256_permute4x64_epi64::<0b11_01_10_00>(
            self.avx2._mm256_hadd_epi32(cast(left), cast(right)),
        ))
    }

    #[inline(always)]
    fn mark_nonzero(self, mask: [u32; 8], values: [i32; 8], bits: &[u32; 8]) -> [u32; 8] {
        let zeros = self.avx2._mm256_cmpeq_epi32(cast(values), cast([0; 8]));
        cast(self.avx2._mm256_or_si256(
            cast(mask),
            self.avx2._mm256_andnot_si256(zeros, cast(*bits)),
        ))
    }

    #[inline(always)]
    fn paeth<const N: usize>(
        self,
        run: &mut [[u8; N]],
        rest: &[[u8; N]],
        above: &[[u8; N]],
        before: [[u8; N]; 2],
    ) {
        let cpu = self.sse2;
        let (mut left, mut corner) = (spread(self, &before[0]), spread(self, &before[1]));
        for (pixel, (rest, up)) in run.iter_mut().zip(rest.iter().zip(above)) {
            let up = spread(self, up);
            let thrice = cpu._mm_add_epi16(corner, cpu._mm_add_epi16(corner, corner));
            let pivot = cpu._mm_sub_epi16(cpu._mm_sub_epi16(thrice, up), left);
            let (low, high) = (cpu._mm_min_epi16(left, up), cpu._mm_max_epi16(left, up));
            let middle = self
                .sse4_1
                ._mm_blendv_epi8(low, corner, cpu._mm_cmpgt_epi16(high, pivot));
            let guess = self
                .sse4_1
                ._mm_blendv_epi8(high, middle, cpu._mm_cmpgt_epi16(pivot, low));
            (left, corner) = (cpu._mm_add_epi8(guess, spread(self, rest)), up);
            pixel.copy_from_slice(
                &cpu._mm_cvtsi128_si32(cpu._mm_packus_epi16(left, left))
                    .to_le_bytes()[..N],
            );
        }
    }
}
