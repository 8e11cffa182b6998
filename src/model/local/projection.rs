//! A linear layer of the decoder, kept in 16 bits where that loses nothing.
//!
//! Each new token reads every weight once, so decoding runs at the speed of memory. Both published models hold
//! bfloat16 values, even the one stored as 32-bit floats; the arithmetic stays in 32 bits.

use candle_core::{Device, Result, Tensor};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::kernels::vectorised;

/// The weights that one turn of `Dot` takes with the widest vectors.
const STRIDE: usize = 64;
const HIGH_HALF: u32 = 0xFFFF_0000;

pub enum Projection {
    /// Each word holds two neighbouring weights of a row: the first in its low half.
    Packed {
        words: Vec<u32>,
        inputs: usize,
    },
    Full(Tensor),
}

fn unpack(word: u32) -> [f32; 2] {
    [f32::from_bits(word << 16), f32::from_bits(word & HIGH_HALF)]
}

impl Projection {
    /// `weights` is (outputs, inputs).
    pub fn new(weights: Tensor) -> Result<Self> {
        let (inputs, values) = (weights.dim(1)?, weights.flatten_all()?.to_vec1::<f32>()?);
        if inputs == 0
            || inputs % STRIDE != 0
            || values.iter().fold(0, |bits, value| bits | value.to_bits()) & !HIGH_HALF != 0
        {
            return Ok(Self::Full(weights));
        }
        Ok(Self::Packed {
            words: values.as_chunks().0.iter().map(|[a, b]| a.to_bits() >> 16 | b.to_bits()).collect(),
            inputs,
        })
    }

    /// From (tokens, inputs) to (tokens, outputs).
    pub fn forward(&self, input: &Tensor) -> Result<Tensor> {
        let (words, inputs) = match self {
            Self::Full(weights) => return input.matmul(&weights.t()?),
            Self::Packed { words, inputs } => (words, *inputs),
        };
        if input.dims2()? != (1, inputs) {
            let weights = words.iter().map(|&word| unpack(word)).collect::<Vec<_>>().into_flattened();
            return input.matmul(&Tensor::from_vec(weights, ((), inputs), &Device::Cpu)?.t()?);
        }
        let values = input.flatten_all()?.to_vec1::<f32>()?;
        let [even, odd] = [0, 1].map(|first| values.iter().copied().skip(first).step_by(2).collect::<Vec<f32>>());
        let dot = |row: &[u32]| vectorised(Dot { row, even: &even, odd: &odd });
        let outputs: Vec<f32> = words.par_chunks(inputs / 2).with_min_len(64).map(dot).collect();
        Tensor::from_vec(outputs, (1, ()), &Device::Cpu)
    }
}

/// One packed row times an input. In explicit vectors, because the compiler leaves this loop scalar.
struct Dot<'a> {
    row: &'a [u32],
    even: &'a [f32],
    odd: &'a [f32],
}

impl WithSimd for Dot<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let (row, even, odd) = (S::as_simd_u32s(self.row).0, S::as_simd_f32s(self.even).0, S::as_simd_f32s(self.odd).0);
        let (shift, mask) = (simd.splat_u32s(16), simd.splat_u32s(HIGH_HALF));
        // Four sums, so that no multiply-add waits for the one before it.
        let mut sums = [[simd.splat_f32s(0.0); 2]; 2];
        for ((row, even), odd) in row.as_chunks::<2>().0.iter().zip(even.as_chunks::<2>().0).zip(odd.as_chunks::<2>().0)
        {
            for (index, [low_sum, high_sum]) in sums.iter_mut().enumerate() {
                let low = simd.transmute_f32s_u32s(simd.wrapping_dyn_shl_u32s(row[index], shift));
                let high = simd.transmute_f32s_u32s(simd.and_u32s(row[index], mask));
                *low_sum = simd.mul_add_e_f32s(low, even[index], *low_sum);
                *high_sum = simd.mul_add_e_f32s(high, odd[index], *high_sum);
            }
        }
        let [[a, b], [c, d]] = sums;
        simd.reduce_sum_f32s(simd.add_f32s(simd.add_f32s(a, b), simd.add_f32s(c, d)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_weights_multiply_as_full_ones_do_and_finer_weights_stay_full() {
        let ramp = |rows: usize| {
            Tensor::from_iter((0..rows * 128).map(|n| (n % 23) as f32 - 11.0), &Device::Cpu)
                .unwrap()
                .reshape((rows, 128))
                .unwrap()
        };
        let packed = Projection::new(ramp(5)).unwrap();
        assert!(matches!(packed, Projection::Packed { .. }));
        for tokens in [1, 3] {
            let product = |layer: &Projection| layer.forward(&ramp(tokens)).unwrap().to_vec2::<f32>().unwrap();
            assert_eq!(product(&packed), product(&Projection::Full(ramp(5))));
        }
        assert!(matches!(Projection::new((ramp(5) / 3.0).unwrap()).unwrap(), Projection::Full(_)));
    }
}
