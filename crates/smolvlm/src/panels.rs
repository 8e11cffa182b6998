//! Matrix products against a matrix that is laid out once for the processor's vectors.
//!
//! candle's own product rearranges the weights on every call, and reads them as 32-bit floats. Both
//! published models hold bfloat16 values, even the one stored in 32 bits, so they are kept in 16;
//! the arithmetic stays in 32.

use pulp::{Arch, Simd, WithSimd, bytemuck};

/// Rows whose sums fit in the registers together.
pub const ROWS: usize = 6;
/// Inputs taken at a time, so that their part of a panel stays in the first-level cache.
const DEPTH: usize = 256;
const HIGH_HALF: u32 = 0xFFFF_0000;

/// A matrix cut into panels of two vectors' worth of outputs, each stored input by input.
pub struct Panels {
    words: Vec<u32>,
    /// Each word holds two weights: one of the panel's first vector in its low half, and one of the
    /// second.
    halved: bool,
    lanes: usize,
    pub inputs: usize,
    pub outputs: usize,
}

/// A matrix whose entry is `values[input * input_stride + output * output_stride]`.
#[derive(Clone, Copy)]
struct Strided<'a> {
    values: &'a [f32],
    inputs: usize,
    outputs: usize,
    input_stride: usize,
    output_stride: usize,
}

impl<'a> Strided<'a> {
    fn by_output(values: &'a [f32], inputs: usize, outputs: usize) -> Self {
        Self {
            values,
            inputs,
            outputs,
            input_stride: 1,
            output_stride: inputs,
        }
    }

    fn by_input(values: &'a [f32], inputs: usize, outputs: usize) -> Self {
        Self {
            values,
            inputs,
            outputs,
            input_stride: outputs,
            output_stride: 1,
        }
    }

    fn weights_of(self, output: usize) -> impl Iterator<Item = &'a f32> {
        self.values[output * self.output_stride..]
            .iter()
            .step_by(self.input_stride)
            .take(self.inputs)
    }
}

/// Asks how many floats the processor's vectors hold.
struct Lanes;

impl WithSimd for Lanes {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        S::F32_LANES
    }
}

impl Panels {
    /// From values in which each output's weights lie together.
    pub fn by_output(values: &[f32], inputs: usize, outputs: usize) -> Self {
        let matrix = Strided::by_output(values, inputs, outputs);
        Self::with_lanes(matrix, Arch::new().dispatch(Lanes))
    }

    /// From values in which each input's weights lie together.
    pub fn by_input(values: &[f32], inputs: usize, outputs: usize) -> Self {
        let matrix = Strided::by_input(values, inputs, outputs);
        Self::with_lanes(matrix, Arch::new().dispatch(Lanes))
    }

    fn with_lanes(matrix: Strided<'_>, lanes: usize) -> Self {
        let Strided {
            values,
            inputs,
            outputs,
            ..
        } = matrix;
        let halved = values.iter().all(|value| value.to_bits() & !HIGH_HALF == 0);
        let width = 2 * lanes;
        let words_per_input = if halved { lanes } else { width };
        let words_per_panel = inputs * words_per_input;
        let mut words = vec![0; outputs.div_ceil(width) * words_per_panel];
        for output in 0..outputs {
            let panel = output / width;
            let place = output % width;
            let shift = if halved && place < lanes { 16 } else { 0 };
            let first_word = panel * words_per_panel + place % words_per_input;
            let column = words[first_word..].iter_mut().step_by(words_per_input);
            for (word, value) in column.zip(matrix.weights_of(output)) {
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
        let inputs = matrix.inputs;
        let width = matrix.panel_width();
        let (vectors, _) = S::as_simd_u32s(&matrix.words);
        let vectors_per_input = if matrix.halved { 1 } else { 2 };
        let rows = input.len() / inputs;
        let stride = output.len() / rows;
        let mut widened = [[simd.splat_f32s(0.0); 2]; DEPTH];
        // One row reads each weight once, so it runs at the speed of memory, and reads them in the
        // order stored.
        let step = if rows == 1 { inputs } else { DEPTH };
        for start in (0..inputs).step_by(step) {
            let depth = step.min(inputs - start);
            for column in (0..stride).step_by(width) {
                let panel_index = (first + column) / width;
                let offset = (panel_index * inputs + start) * vectors_per_input;
                let panel = &vectors[offset..][..depth * vectors_per_input];
                if matrix.halved && rows == 1 {
                    add::<S>(&mut output[column..], &halved_sums(simd, input, panel));
                    continue;
                }
                let weights: &[[S::f32s; 2]] = if matrix.halved {
                    for (pair, &word) in widened.iter_mut().zip(panel) {
                        *pair = widen(simd, word);
                    }
                    &widened[..depth]
                } else {
                    bytemuck::cast_slice(panel).as_chunks().0
                };
                for top in (0..rows).step_by(ROWS) {
                    // A short last group repeats its last row, and the spare sums are dropped.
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

/// The two bfloat16 weights of each word, as 32-bit floats.
#[inline(always)]
fn widen<S: Simd>(simd: S, word: S::u32s) -> [S::f32s; 2] {
    let low = simd.wrapping_dyn_shl_u32s(word, simd.splat_u32s(16));
    let high = simd.and_u32s(word, simd.splat_u32s(HIGH_HALF));
    [
        simd.transmute_f32s_u32s(low),
        simd.transmute_f32s_u32s(high),
    ]
}

#[inline(always)]
fn add<S: Simd>(output: &mut [f32], sums: &[S::f32s; 2]) {
    let sums: &[f32] = bytemuck::cast_slice(sums);
    // A whole panel has a length that the compiler knows, so its sums are added as vectors.
    match output.get_mut(..sums.len()) {
        Some(whole) => add_each(whole, sums),
        None => add_each(output, sums),
    }
}

#[inline(always)]
fn add_each(totals: &mut [f32], sums: &[f32]) {
    for (total, sum) in totals.iter_mut().zip(sums) {
        *total += sum;
    }
}

#[inline(always)]
fn group_sums<S: Simd>(
    simd: S,
    group: [&[f32]; ROWS],
    weights: &[[S::f32s; 2]],
) -> [[S::f32s; 2]; ROWS] {
    let mut sums = [[simd.splat_f32s(0.0); 2]; ROWS];
    let depth = weights.len();
    // Rows that are named and cut to length one by one need no bounds checks in the loop.
    let a = &group[0][..depth];
    let b = &group[1][..depth];
    let c = &group[2][..depth];
    let d = &group[3][..depth];
    let e = &group[4][..depth];
    let f = &group[5][..depth];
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
    let mut sums = [simd.splat_f32s(0.0); 2];
    let mut resting = sums;
    for (&value, &word) in input.iter().zip(panel) {
        let value = simd.splat_f32s(value);
        let [low, high] = widen(simd, word);
        let added = [
            simd.mul_add_e_f32s(value, low, sums[0]),
            simd.mul_add_e_f32s(value, high, sums[1]),
        ];
        sums = resting;
        resting = added;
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

    /// The product by its definition, added to outputs that start at 1.
    fn textbook_product(input: &[f32], weights: &[f32], inputs: usize) -> Vec<f32> {
        let mut output = Vec::new();
        for row in input.chunks(inputs) {
            for column in weights.chunks(inputs) {
                output.push(row.iter().zip(column).fold(1.0, |sum, (a, b)| sum + a * b));
            }
        }
        output
    }

    proptest! {
        #[test]
        fn a_product_is_the_textbooks_at_every_vector_width(
            rows in 1..15usize,
            inputs in 1..600usize,
            outputs in 1..70usize,
            needs_32_bits: bool,
            width in 0..3usize,
        ) {
            // Whole numbers this small make every sum exact. Those over 256 do not fit in 16 bits.
            let least = if needs_32_bits { 257.0 } else { -11.0 };
            let weights: Vec<f32> = (0..inputs * outputs)
                .map(|n| (n * 7 % 23) as f32 + least)
                .collect();
            let input: Vec<f32> = (0..rows * inputs).map(|n| (n * 5 % 13) as f32 - 6.0).collect();
            let lanes = [Arch::new().dispatch(Lanes), 4, 16][width];
            let matrix = Panels::with_lanes(Strided::by_output(&weights, inputs, outputs), lanes);
            prop_assert_eq!(matrix.halved, !needs_32_bits);

            let mut output = vec![1.0; rows * outputs];
            let product = Product { matrix: &matrix, input: &input, first: 0, output: &mut output };
            match width {
                0 => Arch::new().dispatch(product),
                1 => product.with_simd(pulp::Scalar128b),
                _ => product.with_simd(pulp::Scalar512b),
            }
            prop_assert_eq!(output, textbook_product(&input, &weights, inputs));
        }
    }
}
