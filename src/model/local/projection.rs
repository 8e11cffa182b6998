//! A linear layer of the decoder, kept in 16 bits where that loses nothing.
//!
//! Each new token reads every weight once, so decoding runs at the speed of memory. Both published models hold
//! bfloat16 values, even the one stored as 32-bit floats; the arithmetic stays in 32 bits.

use bytemuck::cast;
use candle_core::{Device, Result, Tensor};
use rayon::prelude::*;
use wide::{f32x8, u32x8};

const LANES: usize = 8;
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
            || inputs % (2 * LANES) != 0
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
        let outputs: Vec<f32> =
            words.par_chunks(inputs / 2).with_min_len(64).map(|row| dot(row, &even, &odd)).collect();
        Tensor::from_vec(outputs, (1, ()), &Device::Cpu)
    }
}

/// In explicit vectors, because the compiler leaves this loop scalar.
fn dot(row: &[u32], even: &[f32], odd: &[f32]) -> f32 {
    let mut sums = [f32x8::ZERO; 2];
    for ((&words, &even), &odd) in row.as_chunks().0.iter().zip(even.as_chunks().0).zip(odd.as_chunks().0) {
        let words = u32x8::new(words);
        sums[0] += cast::<u32x8, f32x8>(words << 16u32) * f32x8::new(even);
        sums[1] += cast::<u32x8, f32x8>(words & u32x8::splat(HIGH_HALF)) * f32x8::new(odd);
    }
    (sums[0] + sums[1]).reduce_add()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_weights_multiply_as_full_ones_do_and_finer_weights_stay_full() {
        let ramp = |rows: usize| {
            Tensor::from_iter((0..rows * 32).map(|n| (n % 23) as f32 - 11.0), &Device::Cpu)
                .unwrap()
                .reshape((rows, 32))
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
