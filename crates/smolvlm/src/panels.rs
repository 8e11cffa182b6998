//! Matrix products against a matrix that is laid out once for the processor's vectors.
//!
//! candle's own product rearranges the weights on every call, and reads them as 32-bit floats. Both published models
//! hold bfloat16 values, even the one stored in 32 bits, so they are kept in 16; the arithmetic stays in 32.

use pulp::{Arch, Simd, WithSimd, bytemuck};

/// Rows whose sums fit in the registers together.
pub const ROWS: usize = 6;
/// Inputs taken at a time, so that their part of a panel stays in the first-level cache.
const DEPTH: usize = 256;
const HIGH_HALF: u32 = 0xFFFF_0000;

/// A matrix cut into panels of two vectors' worth of outputs, each stored input by input.
pub struct Panels {
    words: Vec<u32>,
    /// Each word holds two weights: one of the panel's first vector in its low half, and one of the second.
    halved: bool,
    lanes: usize,
    pub inputs: usize,
    pub outputs: usize,
}

struct Lanes;

impl WithSimd for Lanes {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        S::F32_LANES
    }
}

impl Panels {
    /// From `values[input * strides[0] + output * strides[1]]`.
    pub fn new(values: &[f32], shape: [usize; 2], strides: [usize; 2]) -> Self {
        Self::with_lanes(values, shape, strides, Arch::new().dispatch(Lanes))
    }

    fn with_lanes(
        values: &[f32],
        [inputs, outputs]: [usize; 2],
        strides: [usize; 2],
        lanes: usize,
    ) -> Self {
        let halved = values.iter().all(|value| value.to_bits() & !HIGH_HALF == 0);
        let per_input = if halved { lanes } else { 2 * lanes };
        let mut words = vec![0; outputs.div_ceil(2 * lanes) * inputs * per_input];
        for output in 0..outputs {
            let (panel, place) = (output / (2 * lanes), output % (2 * lanes));
            let shift = if halved && place < lanes { 16 } else { 0 };
            let column = words[panel * inputs * per_input + place % per_input..]
                .iter_mut()
                .step_by(per_input);
            for (word, value) in column.zip(
                values[output * strides[1]..]
                    .iter()
                    .step_by(strides[0])
                    .take(inputs),
            ) {
                *word |= value.to_bits() >> shift;
            }
        }
        Self {
            words,
            halved,
            lanes,
            inputs,
            outputs,
        }
    }

    pub fn panel_width(&self) -> usize {
        2 * self.lanes
    }

    /// Adds the product of `input`'s rows to `output`'s, which hold the outputs from `first` on.
    pub fn add_product(&self, input: &[f32], first: usize, output: &mut [f32]) {
        Arch::new().dispatch(Product {
            matrix: self,
            input,
            first,
            output,
        });
    }
}

struct Product<'a> {
    matrix: &'a Panels,
    input: &'a [f32],
    first: usize,
    output: &'a mut [f32],
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self {
            matrix,
            input,
            first,
            output,
        } = self;
        let (inputs, width, words) = (
            matrix.inputs,
            matrix.panel_width(),
            S::as_simd_u32s(&matrix.words).0,
        );
        let (rows, per_input) = (input.len() / inputs, if matrix.halved { 1 } else { 2 });
        let stride = output.len() / rows;
        let mut widened = [[simd.splat_f32s(0.0); 2]; DEPTH];
        // One row reads each weight once, so it runs at the speed of memory, and reads them in the order stored.
        let step = if rows == 1 { inputs } else { DEPTH };
        for start in (0..inputs).step_by(step) {
            let depth = step.min(inputs - start);
            for column in (0..stride).step_by(width) {
                let panel = &words[((first + column) / width * inputs + start) * per_input..]
                    [..depth * per_input];
                let weights: &[[S::f32s; 2]] = match (matrix.halved, rows) {
                    (true, 1) => {
                        add::<S>(&mut output[column..], &halved_sums(simd, input, panel));
                        continue;
                    }
                    (true, _) => {
                        for (pair, &word) in widened.iter_mut().zip(panel) {
                            *pair = widen(simd, word);
                        }
                        &widened[..depth]
                    }
                    (false, _) => bytemuck::cast_slice(panel).as_chunks().0,
                };
                for top in (0..rows).step_by(ROWS) {
                    let mut group = [input; ROWS];
                    for (row, values) in (top..).zip(&mut group) {
                        *values = &input[row.min(rows - 1) * inputs + start..];
                    }
                    for (row, sums) in (top..rows).zip(&group_sums(simd, group, weights)) {
                        add::<S>(&mut output[row * stride + column..(row + 1) * stride], sums);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn widen<S: Simd>(simd: S, word: S::u32s) -> [S::f32s; 2] {
    let low = simd.wrapping_dyn_shl_u32s(word, simd.splat_u32s(16));
    [
        simd.transmute_f32s_u32s(low),
        simd.transmute_f32s_u32s(simd.and_u32s(word, simd.splat_u32s(HIGH_HALF))),
    ]
}

#[inline(always)]
fn add<S: Simd>(output: &mut [f32], sums: &[S::f32s; 2]) {
    let sums: &[f32] = bytemuck::cast_slice(sums);
    match output.get_mut(..sums.len()) {
        Some(whole) => whole
            .iter_mut()
            .zip(sums)
            .for_each(|(total, sum)| *total += sum),
        None => output
            .iter_mut()
            .zip(sums)
            .for_each(|(total, sum)| *total += sum),
    }
}

#[inline(always)]
fn group_sums<S: Simd>(
    simd: S,
    group: [&[f32]; ROWS],
    weights: &[[S::f32s; 2]],
) -> [[S::f32s; 2]; ROWS] {
    let mut sums = [[simd.splat_f32s(0.0); 2]; ROWS];
    let ([a, b, c, d, e, f], depth) = (group, weights.len());
    let (a, b, c, d, e, f) = (
        &a[..depth],
        &b[..depth],
        &c[..depth],
        &d[..depth],
        &e[..depth],
        &f[..depth],
    );
    for at in 0..depth {
        let values = [a[at], b[at], c[at], d[at], e[at], f[at]];
        for row in 0..ROWS {
            let value = simd.splat_f32s(values[row]);
            sums[row][0] = simd.mul_add_e_f32s(value, weights[at][0], sums[row][0]);
            sums[row][1] = simd.mul_add_e_f32s(value, weights[at][1], sums[row][1]);
        }
    }
    sums
}

#[inline(always)]
fn halved_sums<S: Simd>(simd: S, input: &[f32], panel: &[S::u32s]) -> [S::f32s; 2] {
    // Two sets of sums take turns, so that a multiply-add does not wait for the one before it.
    let [mut sums, mut resting] = [[simd.splat_f32s(0.0); 2]; 2];
    for (&value, &word) in input.iter().zip(panel) {
        let (value, [low, high]) = (simd.splat_f32s(value), widen(simd, word));
        let added = [
            simd.mul_add_e_f32s(value, low, sums[0]),
            simd.mul_add_e_f32s(value, high, sums[1]),
        ];
        (sums, resting) = (resting, added);
    }
    [
        simd.add_f32s(sums[0], resting[0]),
        simd.add_f32s(sums[1], resting[1]),
    ]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_product_is_the_textbooks_at_every_vector_width(
            rows in 1..15usize, inputs in 1..600usize, outputs in 1..70usize, fine: bool, width in 0..3usize,
        ) {
            // Whole numbers this small make every sum exact. Those over 256 do not fit in 16 bits.
            let weights: Vec<f32> = (0..inputs * outputs).map(|n| (n * 7 % 23) as f32 + if fine { 257.0 } else { -11.0 }).collect();
            let input: Vec<f32> = (0..rows * inputs).map(|n| (n * 5 % 13) as f32 - 6.0).collect();
            let lanes = [Arch::new().dispatch(Lanes), 4, 16][width];
            let matrix = Panels::with_lanes(&weights, [inputs, outputs], [1, inputs], lanes);
            prop_assert_eq!(matrix.halved, !fine);
            let mut output = vec![1.0; rows * outputs];
            let product = Product { matrix: &matrix, input: &input, first: 0, output: &mut output };
            match width {
                0 => Arch::new().dispatch(product),
                1 => product.with_simd(pulp::Scalar128b),
                _ => product.with_simd(pulp::Scalar512b),
            }
            let dot = |(a, b): (&[f32], &[f32])| a.iter().zip(b).fold(1.0, |sum, (a, b)| sum + a * b);
            let pairs = input.chunks(inputs).flat_map(|row| weights.chunks(inputs).map(move |column| (row, column)));
            prop_assert_eq!(output, pairs.map(dot).collect::<Vec<f32>>());
        }
    }
}
