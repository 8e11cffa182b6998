//! Softmax and activations.
//! candle's own call a scalar `exp` for each value, which costs more than the matrices do.

use candle_core::{CpuStorage, Layout, Result, bail};
use pulp::{Arch, WithSimd};

use crate::panels::ROWS;

const LANES: usize = 16;
/// Few enough that a task's input and output stay in the second-level cache.
const MOST_ROWS: usize = 16 * ROWS;

pub fn floats<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    match (storage, layout.contiguous_offsets()) {
        (CpuStorage::F32(values), Some((start, end))) => Ok(&values[start..end]),
        _ => bail!("values must be contiguous 32-bit floats"),
    }
}

/// Shares `rows` out evenly among the threads.
pub fn rows_per_task(rows: usize) -> usize {
    let fewest_tasks = rows.div_ceil(MOST_ROWS);
    let tasks = fewest_tasks.next_multiple_of(rayon::current_num_threads());
    rows.div_ceil(tasks).next_multiple_of(ROWS)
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
    // ln 2 is taken off in two parts, of which the first multiplies exactly.
    let remainder = x - power * (355.0 / 512.0) + power * 2.121_944_4e-4;
    let series = [720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0]
        .iter()
        .fold(1.0 / 5040.0, |sum, factorial| {
            sum * remainder + 1.0 / factorial
        });
    let two_to_the_power = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    series * two_to_the_power
}

#[inline(always)]
fn reduce(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = join(*lane, value);
        }
    }
    lanes
        .iter()
        .chain(rest)
        .fold(start, |total, &value| join(total, value))
}

/// Compiles a loop for each kind of vector. Only what is inlined into it gains.
struct Vectorised<'a, F> {
    values: &'a mut [f32],
    body: F,
}

impl<F: Fn(&mut [f32])> WithSimd for Vectorised<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        (self.body)(self.values);
    }
}

#[inline(always)]
fn vectorised(values: &mut [f32], body: impl Fn(&mut [f32])) {
    Arch::new().dispatch(Vectorised { values, body });
}

#[derive(Clone, Copy)]
pub enum Activation {
    /// PyTorch's tanh approximation.
    Gelu,
    Silu,
}

impl Activation {
    pub fn apply(self, values: &mut [f32]) {
        // Each is x times the sigmoid of an odd polynomial in x.
        let (gain, cubic) = match self {
            Self::Gelu => (1.595_769_2, 0.044_715),
            Self::Silu => (1.0, 0.0),
        };
        vectorised(
            values,
            #[inline(always)]
            move |values: &mut [f32]| {
                for x in values {
                    *x /= 1.0 + exp(-gain * (*x + cubic * *x * *x * *x));
                }
            },
        );
    }
}

pub fn softmax(scores: &mut [f32], scale: f32) {
    vectorised(
        scores,
        #[inline(always)]
        move |scores: &mut [f32]| {
            let peak = reduce(scores, f32::MIN, |a, b| if a > b { a } else { b });
            for score in scores.iter_mut() {
                *score = exp((*score - peak) * scale);
            }
            let share = reduce(scores, 0.0, |a, b| a + b).recip();
            for score in scores {
                *score *= share;
            }
        },
    );
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_agrees_with_the_standard_library() {
        for x in (-5000..=5000).map(|step| step as f32 / 100.0) {
            let error = (super::exp(x) / x.exp() - 1.0).abs();
            assert!(error <= 2.0 * f32::EPSILON, "{x}");
        }
    }
}
