//! Attention and activations. candle's own call a scalar `exp` for each value, which costs more than the matrices do.

use candle_core::{CpuStorage, InplaceOp1, Layout, Result, Tensor, bail};
use pulp::WithSimd;
use rayon::prelude::*;

const LANES: usize = 8;

/// Runs `work` with AVX2 or NEON if the processor has it. Only code that is inlined into `work` gains.
#[inline(always)]
pub fn vectorised<Work: WithSimd>(work: Work) -> Work::Output {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = pulp::x86::V3::try_new() {
        return pulp::Simd::vectorize(avx2, work);
    }
    pulp::Arch::new().dispatch(work)
}

/// `exp` to within two units in the last place, in a form that the compiler vectorises.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding 1.5 x 2^23 rounds to an integer and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // The floor keeps products of the result clear of subnormal numbers, which are very slow.
    let x = x.clamp(-50.0, 50.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let power = shifted - ROUNDER;
    let r = x - power * (355.0 / 512.0) + power * 2.121_944_4e-4;
    let series =
        [720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0].iter().fold(1.0 / 5040.0, |sum, factorial| sum * r + 1.0 / factorial);
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

#[inline(always)]
fn reduce(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let lanes =
        chunks.iter().fold([start; LANES], |lanes, chunk| std::array::from_fn(|lane| join(lanes[lane], chunk[lane])));
    lanes.iter().chain(rest).fold(start, |total, &value| join(total, value))
}

struct EachRow<F>(F);

struct OneRow<'a, F>(&'a F, usize, &'a mut [f32]);

impl<F: Fn(usize, &mut [f32])> WithSimd for OneRow<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        (*self.0)(self.1, self.2);
    }
}

impl<F: Fn(usize, &mut [f32]) + Sync> InplaceOp1 for EachRow<F> {
    fn name(&self) -> &'static str {
        "each-row"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        let (CpuStorage::F32(values), Some((start, end)), Some(&width)) =
            (storage, layout.contiguous_offsets(), layout.dims().last())
        else {
            bail!("rows must be contiguous 32-bit floats")
        };
        values[start..end]
            .par_chunks_mut(width)
            .with_min_len(32)
            .enumerate()
            .for_each(|(index, row)| vectorised(OneRow(&self.0, index, row)));
        Ok(())
    }
}

/// x times the sigmoid of `gate(x)`, in place.
fn gated(values: Tensor, gate: impl Fn(f32) -> f32 + Sync) -> Result<Tensor> {
    values.inplace_op1(&EachRow(
        #[inline(always)]
        |_, row: &mut [f32]| row.iter_mut().for_each(|x| *x /= 1.0 + exp(-gate(*x))),
    ))?;
    Ok(values)
}

/// PyTorch's tanh approximation.
pub fn gelu(values: Tensor) -> Result<Tensor> {
    gated(values, |x| 1.595_769_2 * (x + 0.044_715 * x * x * x))
}

pub fn silu(values: Tensor) -> Result<Tensor> {
    gated(values, |x| x)
}

/// Splits (tokens, heads x width) into (heads, tokens, width).
pub fn split_heads(values: &Tensor, heads: usize) -> Result<Tensor> {
    values.reshape((values.dim(0)?, heads, ()))?.transpose(0, 1)?.contiguous()
}

/// Grouped-query attention over (heads, tokens, width), giving (tokens, heads x width).
pub fn attend(queries: &Tensor, keys: &Tensor, values: &Tensor, causal: bool) -> Result<Tensor> {
    let ((heads, tokens, width), (groups, seen, _)) = (queries.dims3()?, keys.dims3()?);
    let queries = queries.reshape((groups, (), width))?;
    let scale = (width as f32).sqrt().recip();
    let softmax = EachRow(
        #[inline(always)]
        |index: usize, row: &mut [f32]| {
            let (visible, hidden) = row.split_at_mut(if causal { seen - tokens + index % tokens + 1 } else { seen });
            let peak = reduce(visible, f32::MIN, |a, b| if a > b { a } else { b });
            visible.iter_mut().for_each(|x| *x = exp((*x - peak) * scale));
            let share = reduce(visible, 0.0, |a, b| a + b).recip();
            visible.iter_mut().for_each(|x| *x *= share);
            hidden.fill(0.0);
        },
    );
    // One group at a time keeps the scores small enough to stay in cache.
    let mixed = (0..groups).map(|group| {
        let scores = queries.get(group)?.matmul(&keys.get(group)?.t()?)?;
        scores.inplace_op1(&softmax)?;
        scores.matmul(&values.get(group)?)
    });
    Tensor::cat(&mixed.collect::<Result<Vec<_>>>()?, 0)?
        .reshape((heads, tokens, width))?
        .transpose(0, 1)?
        .reshape((tokens, ()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_agrees_with_the_standard_library() {
        for x in (-5000..=5000).map(|step| step as f32 / 100.0) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() <= 2.0 * f32::EPSILON, "{x}");
        }
    }
}
