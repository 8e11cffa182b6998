//! The inner loops in AVX2.

use std::arch::x86_64::{__m128i, __m256i};

use pulp::cast;
use pulp::x86::V3;

use crate::resample::weights::PRECISION;
use crate::vectors::{
    BLUE_OF_CB, Block, ColumnPair, EvensAndOdds, FilteredRun, GREEN_OF_CB, GREEN_OF_CR, Pairs,
    RED_OF_CR, TwoWeights, Vectors,
};

// Byte shuffles: each place names the byte that it takes, and -1 gives zero.
const WIDEN: [i8; 16] = [0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1];
const GREENS: [i8; 16] = [1, -1, 1, -1, 5, -1, 5, -1, 9, -1, 9, -1, 13, -1, 13, -1];
const NARROW: [i8; 16] = [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, -1, -1, -1, -1];
/// Swaps the rows and columns of four by four bytes.
const TURN: [i8; 16] = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];
const ONE: i32 = 1 << 16;

/// Four sets of eight values become eight of four bytes, clamped.
#[inline(always)]
fn interleave_bytes(cpu: V3, [a, b, c, d]: [__m256i; 4]) -> __m256i {
    let cpu = cpu.avx2;
    let by_set =
        cpu._mm256_packus_epi16(cpu._mm256_packs_epi32(a, b), cpu._mm256_packs_epi32(c, d));
    cpu._mm256_shuffle_epi8(by_set, cast([TURN; 2]))
}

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
    fn blend<'a>(
        self,
        taps: impl Iterator<Item = (&'a Block, &'a Block, &'a TwoWeights)>,
    ) -> Block {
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
    fn pair_columns(self, left: &Block, right: &Block) -> ColumnPair {
        const HIGH_HALVES: i32 = 0b1010_1010;
        let cpu = self.avx2;
        let [left, right]: [__m256i; 2] = cast([*left, *right]);
        let reds_and_greens =
            cpu._mm256_blend_epi16::<HIGH_HALVES>(left, cpu._mm256_slli_epi32::<16>(right));
        let blues_and_alphas =
            cpu._mm256_blend_epi16::<HIGH_HALVES>(cpu._mm256_srli_epi32::<16>(left), right);
        let low_bytes = cast([0x00FF_00FF; 8]);
        ColumnPair(cast([
            cpu._mm256_and_si256(reds_and_greens, low_bytes),
            cpu._mm256_srli_epi16::<8>(reds_and_greens),
            cpu._mm256_and_si256(blues_and_alphas, low_bytes),
        ]))
    }

    #[inline(always)]
    fn blend_columns(self, pairs: &[ColumnPair], weights: &[TwoWeights]) -> Block {
        let cpu = self.avx2;
        let mut lows = [self.avx._mm256_set1_epi32(1 << (PRECISION - 1)); 3];
        let mut highs = [self.avx._mm256_setzero_si256(); 3];
        for (pair, weights) in pairs.iter().zip(weights) {
            let low = self.avx._mm256_set1_epi32(cast(weights.low));
            let high = self.avx._mm256_set1_epi32(cast(weights.high));
            for channel in 0..3 {
                let by_low = cpu._mm256_madd_epi16(cast(pair.0[channel]), low);
                let by_high = cpu._mm256_madd_epi16(cast(pair.0[channel]), high);
                lows[channel] = cpu._mm256_add_epi32(lows[channel], by_low);
                highs[channel] = cpu._mm256_add_epi32(highs[channel], by_high);
            }
        }
        let mut levels = lows;
        for (level, high) in levels.iter_mut().zip(highs) {
            let sum = cpu._mm256_add_epi32(*level, cpu._mm256_slli_epi32::<8>(high));
            *level = cpu._mm256_srai_epi32::<PRECISION>(sum);
        }
        let [red, green, blue] = levels;
        cast(interleave_bytes(self, [red, green, blue, blue]))
    }

    /// `!=` would have a block that is in a register stored first.
    #[inline(always)]
    fn differ(self, one: Block, other: Block) -> bool {
        let changes = self.avx2._mm256_xor_si256(cast(one), cast(other));
        self.avx._mm256_testz_si256(changes, changes) == 0
    }

    #[inline(always)]
    fn weigh_pairs(self, pairs: Pairs, weights: [i16; 2]) -> [i32; 8] {
        cast(self.avx2._mm256_madd_epi16(cast(pairs), cast([weights; 8])))
    }

    #[inline(always)]
    fn columns_to_pairs(self, rows: &[[i32; 8]; 8]) -> [Pairs; 4] {
        const EVEN_WORDS: i32 = 0b10_00_10_00;
        const ODD_WORDS: i32 = 0b11_01_11_01;
        let V3 { avx, avx2, .. } = self;
        let halves: [[__m256i; 4]; 2] = cast(*rows);
        // For four rows: their first pairs beside their third, and their second beside their fourth.
        let mut sorted = [[avx._mm256_setzero_si256(); 2]; 2];
        for (sorted, [a, b, c, d]) in sorted.iter_mut().zip(halves) {
            let upper = cast(avx2._mm256_packs_epi32(a, b));
            let lower = cast(avx2._mm256_packs_epi32(c, d));
            *sorted = cast([
                avx._mm256_shuffle_ps::<EVEN_WORDS>(upper, lower),
                avx._mm256_shuffle_ps::<ODD_WORDS>(upper, lower),
            ]);
        }
        let [top, bottom] = sorted;
        cast([
            avx2._mm256_permute2x128_si256::<0x20>(top[0], bottom[0]),
            avx2._mm256_permute2x128_si256::<0x20>(top[1], bottom[1]),
            avx2._mm256_permute2x128_si256::<0x31>(top[0], bottom[0]),
            avx2._mm256_permute2x128_si256::<0x31>(top[1], bottom[1]),
        ])
    }

    #[inline(always)]
    fn columns_to_bytes(self, columns: &[[i32; 8]; 8]) -> [[u8; 8]; 8] {
        let cpu = self.avx2;
        let [left, right]: [[__m256i; 4]; 2] = cast(*columns);
        let left = interleave_bytes(self, left);
        let right = interleave_bytes(self, right);
        let [rows_01, rows_45]: [__m128i; 2] = cast(cpu._mm256_unpacklo_epi32(left, right));
        let [rows_23, rows_67]: [__m128i; 2] = cast(cpu._mm256_unpackhi_epi32(left, right));
        cast([rows_01, rows_23, rows_45, rows_67])
    }

    /// Each factor is split into whole ones and a rest that fits 16 bits.
    #[inline(always)]
    fn paint(self, luma: &[u8; 32], chroma: [EvensAndOdds; 2]) -> [u8; 96] {
        let cpu = self.avx2;
        let [cb, cr]: [[__m256i; 2]; 2] = cast(chroma);
        let luma = [
            cpu._mm256_and_si256(cast(*luma), cast([0x00FFu16; 16])),
            cpu._mm256_srli_epi16::<8>(cast(*luma)),
        ];
        let neutral = cast([128i16; 16]);
        let mut colours = [[neutral; 3]; 2];
        for (parity, colours) in colours.iter_mut().enumerate() {
            let cb = cpu._mm256_sub_epi16(cb[parity], neutral);
            let cr = cpu._mm256_sub_epi16(cr[parity], neutral);
            let red = cpu._mm256_add_epi16(tint_by_one(self, cr, RED_OF_CR - ONE), cr);
            let green = tint(self, [cb, cr], [GREEN_OF_CB, GREEN_OF_CR + ONE]);
            let green = cpu._mm256_sub_epi16(green, cr);
            let blue = tint_by_one(self, cb, BLUE_OF_CB - 2 * ONE);
            let blue = cpu._mm256_add_epi16(blue, cpu._mm256_add_epi16(cb, cb));
            for (colour, tint) in colours.iter_mut().zip([red, green, blue]) {
                *colour = cpu._mm256_add_epi16(luma[parity], tint);
            }
        }
        cast(interleave_colours(self, colours))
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
        let front: [u8; 16] = *rgb.first_chunk().expect("it is longer");
        let back: [u8; 16] = *rgb[12..].first_chunk().expect("it is longer");
        let halves = self.avx._mm256_set_m128i(cast(back), cast(front));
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

    /// All but the last pixel are moved as four bytes, which is one step where three is several.
    #[inline(always)]
    fn paeth<const N: usize>(self, run: &mut [[u8; N]], filtered: FilteredRun<'_, N>) {
        let Some(last) = run.len().checked_sub(1) else {
            return;
        };
        let mut pixels = PaethPixels {
            left: spread(self, &filtered.left),
            corner: spread(self, &filtered.corner),
        };
        let bytes = run.as_flattened_mut();
        let residuals = filtered.residuals.as_flattened();
        let above = filtered.above.as_flattened();
        for start in (0..last).map(|pixel| pixel * N) {
            let four = |bytes: &[u8]| *bytes[start..].first_chunk::<4>().expect("one follows");
            let made = pixels.next(self, &four(residuals), &four(above));
            bytes[start..start + 4].copy_from_slice(&made);
        }
        let made = pixels.next(self, &filtered.residuals[last], &filtered.above[last]);
        run[last].copy_from_slice(&made[..N]);
    }
}

/// From the red, green and blue of the even pixels, and those of the odd, to 32 pixels, clamped.
#[inline(always)]
fn interleave_colours(cpu: V3, [evens, odds]: [[__m256i; 3]; 2]) -> [__m256i; 3] {
    // For each third of sixteen pixels' bytes and each colour, where its levels are once packed.
    const PLACES: [[[i8; 16]; 3]; 3] = {
        let mut places = [[[-1; 16]; 3]; 3];
        let mut byte = 0;
        while byte < 48 {
            let pixel = byte / 3;
            places[byte / 16][byte % 3][byte % 16] = (pixel % 2 * 8 + pixel / 2) as i8;
            byte += 1;
        }
        places
    };
    let mut thirds = [cpu.avx._mm256_setzero_si256(); 3];
    let cpu = cpu.avx2;
    for colour in 0..3 {
        let packed = cpu._mm256_packus_epi16(evens[colour], odds[colour]);
        for (third, places) in thirds.iter_mut().zip(PLACES) {
            let placed = cpu._mm256_shuffle_epi8(packed, cast([places[colour]; 2]));
            *third = cpu._mm256_or_si256(*third, placed);
        }
    }
    [
        cpu._mm256_permute2x128_si256::<0x20>(thirds[0], thirds[1]),
        cpu._mm256_permute2x128_si256::<0x30>(thirds[2], thirds[0]),
        cpu._mm256_permute2x128_si256::<0x31>(thirds[1], thirds[2]),
    ]
}

/// Sixteen of Cb and of Cr, weighted in 65,536ths and rounded.
#[inline(always)]
fn tint(cpu: V3, [cb, cr]: [__m256i; 2], factors: [i32; 2]) -> __m256i {
    let cpu = cpu.avx2;
    let front = cpu._mm256_unpacklo_epi16(cb, cr);
    let back = cpu._mm256_unpackhi_epi16(cb, cr);
    let factors = cast([[factors[0] as i16, factors[1] as i16]; 8]);
    let half = cast([ONE / 2; 8]);
    let front = cpu._mm256_add_epi32(cpu._mm256_madd_epi16(front, factors), half);
    let back = cpu._mm256_add_epi32(cpu._mm256_madd_epi16(back, factors), half);
    cpu._mm256_packs_epi32(
        cpu._mm256_srai_epi32::<16>(front),
        cpu._mm256_srai_epi32::<16>(back),
    )
}

/// The same for Cb or Cr alone. Red's factor loses its last bit, which moves no level's tint.
#[inline(always)]
fn tint_by_one(cpu: V3, levels: __m256i, factor: i32) -> __m256i {
    let in_32768ths = cast([(factor / 2) as i16; 16]);
    cpu.avx2._mm256_mulhrs_epi16(levels, in_32768ths)
}

/// What the next pixel of a Paeth row is predicted from.
struct PaethPixels {
    left: __m128i,
    corner: __m128i,
}

impl PaethPixels {
    /// Its plain twin's steps, for all of a pixel's channels at once.
    #[inline(always)]
    fn next<const N: usize>(&mut self, cpu: V3, residual: &[u8; N], up: &[u8; N]) -> [u8; 4] {
        let V3 { sse2, sse4_1, .. } = cpu;
        let Self { left, corner } = *self;
        let residual = spread(cpu, residual);
        let up = spread(cpu, up);
        let thrice_corner = sse2._mm_add_epi16(corner, sse2._mm_add_epi16(corner, corner));
        // Each pixel waits for `left`. A saturating step cannot be reordered to come after that.
        let pivot = sse2._mm_sub_epi16(sse2._mm_subs_epi16(thrice_corner, up), left);
        let low = sse2._mm_min_epi16(left, up);
        let high = sse2._mm_max_epi16(left, up);
        let middle = sse4_1._mm_blendv_epi8(low, corner, sse2._mm_cmpgt_epi16(high, pivot));
        let prediction = sse4_1._mm_blendv_epi8(high, middle, sse2._mm_cmpgt_epi16(pivot, low));
        self.left = sse2._mm_add_epi8(prediction, residual);
        self.corner = up;
        let packed = sse2._mm_packus_epi16(self.left, self.left);
        sse2._mm_cvtsi128_si32(packed).to_le_bytes()
    }
}
