//! The inner loops in NEON. A build for x86 skips this file, so run `.ci/acceptance neon` after
//! a change to it or to the `Vectors` trait.

use std::arch::aarch64::{
    float32x4_t, int16x4_t, int16x8_t, int32x4_t, uint8x8_t, uint8x16_t, uint32x4_t,
};
use std::array::from_fn;

use pulp::aarch64::Neon;
use pulp::cast;

use crate::resample::weights::PRECISION;
use crate::vectors::{
    BLUE_OF_CB, Block, ColumnPair, EvensAndOdds, FilteredRun, GREEN_OF_CB, GREEN_OF_CR, RED_OF_CR,
    TwoWeights, Vectors,
};

/// In a table look-up, a place that gives zero.
const ZERO: u8 = 255;
const ONE: i32 = 1 << 16;

/// The weighted sums of eight levels, by the weights' low and high parts.
#[derive(Clone, Copy)]
struct Sums {
    lows: [int32x4_t; 2],
    highs: [int32x4_t; 2],
}

impl Sums {
    #[inline(always)]
    fn new() -> Self {
        Self {
            lows: cast([1i32 << (PRECISION - 1); 8]),
            highs: cast([0i32; 8]),
        }
    }

    #[inline(always)]
    fn add(&mut self, cpu: Neon, taps: [int16x8_t; 2], weights: TwoWeights) {
        for (tap, levels) in taps.into_iter().enumerate() {
            self.lows = add_weighted(cpu, self.lows, levels, weights.low[tap]);
            self.highs = add_weighted(cpu, self.highs, levels, weights.high[tap]);
        }
    }

    #[inline(always)]
    fn levels(self, cpu: Neon) -> uint8x8_t {
        let halves = from_fn(|half| {
            let high = cpu.neon.vshlq_n_s32::<8>(self.highs[half]);
            let sum = cpu.neon.vaddq_s32(self.lows[half], high);
            cpu.neon.vshrq_n_s32::<PRECISION>(sum)
        });
        clamped(cpu, halves)
    }
}

#[inline(always)]
fn add_weighted(
    cpu: Neon,
    [front, back]: [int32x4_t; 2],
    levels: int16x8_t,
    weight: i16,
) -> [int32x4_t; 2] {
    let cpu = cpu.neon;
    [
        cpu.vmlal_n_s16(front, cpu.vget_low_s16(levels), weight),
        cpu.vmlal_high_n_s16(back, levels, weight),
    ]
}

#[inline(always)]
fn clamped(cpu: Neon, halves: [int32x4_t; 2]) -> uint8x8_t {
    let halves = halves.map(|half| cpu.neon.vqmovn_s32(half));
    cpu.neon.vqmovun_s16(cast(halves))
}

#[inline(always)]
fn spread(cpu: Neon, bytes: [u8; 8]) -> int16x8_t {
    cast(cpu.neon.vmovl_u8(cast(bytes)))
}

/// The sixteen bytes of `table` that `place` names.
#[inline(always)]
fn look_up(cpu: Neon, table: Block, place: impl Fn(u8) -> u8) -> uint8x16_t {
    let places: [u8; 16] = from_fn(|byte| place(byte as u8));
    cpu.neon.vqtbl2q_u8(cast(table), cast(places))
}

/// One channel of eight four-byte pixels, each in 16 bits.
#[inline(always)]
fn channel_of(cpu: Neon, pixels: &Block, channel: u8) -> int16x8_t {
    let place = |byte| {
        if byte % 2 == 0 {
            byte * 2 + channel
        } else {
            ZERO
        }
    };
    cast(look_up(cpu, *pixels, place))
}

/// Swaps the rows and columns of four by four words.
#[inline(always)]
fn turned(cpu: Neon, [a, b, c, d]: [uint32x4_t; 4]) -> [uint32x4_t; 4] {
    let cpu = cpu.neon;
    let fronts = [cpu.vzip1q_u32(a, c), cpu.vzip1q_u32(b, d)];
    let backs = [cpu.vzip2q_u32(a, c), cpu.vzip2q_u32(b, d)];
    [
        cpu.vzip1q_u32(fronts[0], fronts[1]),
        cpu.vzip2q_u32(fronts[0], fronts[1]),
        cpu.vzip1q_u32(backs[0], backs[1]),
        cpu.vzip2q_u32(backs[0], backs[1]),
    ]
}

/// Eight of Cb and of Cr, weighted in 65,536ths and rounded.
#[inline(always)]
fn tint(cpu: Neon, [cb, cr]: [int16x8_t; 2], [of_cb, of_cr]: [i32; 2]) -> int16x8_t {
    let sums = add_weighted(cpu, cast([ONE / 2; 8]), cb, of_cb as i16);
    let sums = add_weighted(cpu, sums, cr, of_cr as i16);
    let halves: [int16x4_t; 2] = sums.map(|sum| cpu.neon.vshrn_n_s32::<16>(sum));
    cast(halves)
}

#[inline(always)]
fn in_order(cpu: Neon, levels: EvensAndOdds) -> [int16x8_t; 4] {
    let cpu = cpu.neon;
    let [evens, odds]: [[int16x8_t; 2]; 2] = cast(levels);
    [
        cpu.vzip1q_s16(evens[0], odds[0]),
        cpu.vzip2q_s16(evens[0], odds[0]),
        cpu.vzip1q_s16(evens[1], odds[1]),
        cpu.vzip2q_s16(evens[1], odds[1]),
    ]
}

/// A pixel in the first bytes of a vector.
#[inline(always)]
fn padded<const N: usize>(pixel: &[u8; N]) -> uint8x8_t {
    let mut bytes = [0; 8];
    bytes[..N].copy_from_slice(pixel);
    cast(bytes)
}

/// Whichever of the three is nearest to `left + up - corner`.
#[inline(always)]
fn paeth_prediction(cpu: Neon, left: uint8x8_t, up: uint8x8_t, corner: uint8x8_t) -> uint8x8_t {
    let cpu = cpu.neon;
    let from_left = cpu.vabd_u8(up, corner);
    let from_up = cpu.vabd_u8(left, corner);
    let from_corner = cpu.vabdq_u16(cpu.vaddl_u8(left, up), cpu.vaddl_u8(corner, corner));
    let from_corner = cpu.vqmovn_u16(from_corner);
    let other = cpu.vbsl_u8(cpu.vcle_u8(from_up, from_corner), up, corner);
    let is_left = cpu.vcle_u8(from_left, cpu.vmin_u8(from_up, from_corner));
    cpu.vbsl_u8(is_left, left, other)
}

impl Vectors for Neon {
    #[inline(always)]
    fn blend<'a>(
        self,
        taps: impl Iterator<Item = (&'a Block, &'a Block, &'a TwoWeights)>,
    ) -> Block {
        let mut sums = [Sums::new(); 4];
        for (a, b, &weights) in taps {
            let rows: [[[u8; 8]; 4]; 2] = cast([*a, *b]);
            for (part, sums) in sums.iter_mut().enumerate() {
                sums.add(self, rows.map(|row| spread(self, row[part])), weights);
            }
        }
        cast(sums.map(|sums| sums.levels(self)))
    }

    /// Each channel has its left column, and then its right.
    #[inline(always)]
    fn pair_columns(self, left: &Block, right: &Block) -> ColumnPair {
        let both = |channel| [left, right].map(|column| channel_of(self, column, channel));
        ColumnPair(cast([both(0), both(1), both(2)]))
    }

    #[inline(always)]
    fn blend_columns(self, pairs: &[ColumnPair], weights: &[TwoWeights]) -> Block {
        let mut sums = [Sums::new(); 3];
        for (pair, &weights) in pairs.iter().zip(weights) {
            for (sums, columns) in sums.iter_mut().zip(pair.0) {
                sums.add(self, cast(columns), weights);
            }
        }
        let [red, green, blue] = sums.map(|sums| sums.levels(self));
        let by_channel = cast([red, green, blue, blue]);
        cast([0, 4].map(|first| look_up(self, by_channel, |byte| byte % 4 * 8 + first + byte / 4)))
    }

    #[inline(always)]
    fn transpose(self, rows: &[Block; 8]) -> [Block; 8] {
        let rows: [[uint32x4_t; 2]; 8] = cast(*rows);
        let mut columns = rows;
        for (down, across) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let quarter = turned(self, from_fn(|row| rows[4 * down + row][across]));
            for (column, words) in quarter.into_iter().enumerate() {
                columns[4 * across + column][down] = words;
            }
        }
        cast(columns)
    }

    #[inline(always)]
    fn widen(self, rgb: &Block) -> Block {
        cast([0, 12].map(|first| {
            look_up(self, *rgb, |byte| match byte % 4 {
                3 => ZERO,
                channel => first + byte / 4 * 3 + channel,
            })
        }))
    }

    #[inline(always)]
    fn narrow(self, wide: &Block) -> [u8; 24] {
        let place = |byte| byte / 3 * 4 + byte % 3;
        pulp::cast_lossy([0, 16].map(|first| look_up(self, *wide, |byte| place(first + byte))))
    }

    #[inline(always)]
    fn weigh(self, pixels: &Block, weights: [i16; 4], bias: i32) -> [i32; 8] {
        let mut sums = cast([0i32; 8]);
        for (channel, weight) in [0, 2, 1, 1].into_iter().zip(weights) {
            sums = add_weighted(self, sums, channel_of(self, pixels, channel), weight);
        }
        let cpu = self.neon;
        cast(sums.map(|sum| cpu.vshrq_n_s32::<16>(cpu.vsubq_s32(cast([bias; 4]), sum))))
    }

    #[inline(always)]
    fn add_pairs(self, values: [[i32; 8]; 2]) -> [i32; 8] {
        let values: [[int32x4_t; 2]; 2] = cast(values);
        cast(values.map(|[front, back]| self.neon.vpaddq_s32(front, back)))
    }

    #[inline(always)]
    fn mark_nonzero(self, mask: [u32; 8], values: [i32; 8], bits: &[u32; 8]) -> [u32; 8] {
        let cpu = self.neon;
        let [mask, values, bits]: [[uint32x4_t; 2]; 3] = [cast(mask), cast(values), cast(*bits)];
        cast([0, 1].map(|half| {
            let is_nonzero = cpu.vtstq_u32(values[half], values[half]);
            cpu.vorrq_u32(mask[half], cpu.vandq_u32(is_nonzero, bits[half]))
        }))
    }

    #[inline(always)]
    fn truncate(self, values: [f32; 8]) -> [i32; 8] {
        let halves: [float32x4_t; 2] = cast(values);
        cast(halves.map(|half| self.neon.vcvtq_s32_f32(half)))
    }

    #[inline(always)]
    fn columns_to_bytes(self, columns: &[[i32; 8]; 8]) -> [[u8; 8]; 8] {
        let by_column = cast(columns.map(|column| clamped(self, cast(column))));
        cast([0, 2, 4, 6].map(|top| {
            let places: [u8; 16] = from_fn(|byte| (byte % 8 * 8 + top + byte / 8) as u8);
            self.neon.vqtbl4q_u8(by_column, cast(places))
        }))
    }

    /// Each factor is split into whole ones and a rest that fits 16 bits.
    #[inline(always)]
    fn paint(self, luma: &[u8; 32], chroma: [EvensAndOdds; 2]) -> [u8; 96] {
        let cpu = self.neon;
        let luma: [[u8; 8]; 4] = cast(*luma);
        let chroma = chroma.map(|levels| in_order(self, levels));
        let painted: [[u8; 24]; 4] = from_fn(|part| {
            let centred = chroma.map(|levels| cpu.vsubq_s16(levels[part], cast([128i16; 8])));
            let [cb, cr] = centred;
            let red = tint(self, centred, [0, RED_OF_CR - ONE]);
            let green = tint(self, centred, [GREEN_OF_CB, GREEN_OF_CR + ONE]);
            let blue = tint(self, centred, [BLUE_OF_CB - 2 * ONE, 0]);
            let tints = [
                cpu.vaddq_s16(red, cr),
                cpu.vsubq_s16(green, cr),
                cpu.vaddq_s16(blue, cpu.vaddq_s16(cb, cb)),
            ];
            let luma = spread(self, luma[part]);
            let [red, green, blue] = tints.map(|tint| cpu.vqmovun_s16(cpu.vaddq_s16(luma, tint)));
            let by_channel = cast([red, green, blue, blue]);
            let place = |byte| byte % 3 * 8 + byte / 3;
            let halves = [0, 16].map(|first| look_up(self, by_channel, |byte| place(first + byte)));
            pulp::cast_lossy(halves)
        });
        cast(painted)
    }

    #[inline(always)]
    fn paeth<const N: usize>(self, run: &mut [[u8; N]], filtered: FilteredRun<'_, N>) {
        let mut left = padded(&filtered.left);
        let mut corner = padded(&filtered.corner);
        for (pixel, (residual, up)) in run.iter_mut().zip(filtered.residuals_and_above()) {
            let up = padded(up);
            let prediction = paeth_prediction(self, left, up, corner);
            left = self.neon.vadd_u8(prediction, padded(residual));
            corner = up;
            pixel.copy_from_slice(&cast::<_, [u8; 8]>(left)[..N]);
        }
    }
}
