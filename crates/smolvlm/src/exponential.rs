//! The exponential on vectors, and the activations that are made of it.

use pulp::{Arch, Simd, WithSimd};

use crate::matrix::Row;

/// Each step of the series waits for the one before, so this many vectors take turns.
const INTERLEAVED: usize = 4;

/// Replaces each value by its `exp`, to within two units in the last place.
#[inline(always)]
pub fn exponentiate<S: Simd>(simd: S, row: &mut Row) {
    let (vectors, _) = S::as_mut_simd_f32s(&mut row.0);
    for vectors in vectors.as_chunks_mut::<INTERLEAVED>().0 {
        let mut remainders = *vectors;
        for (x, remainder) in vectors.iter_mut().zip(&mut remainders) {
            (*x, *remainder) = power_of_two_and_remainder(simd, *x);
        }
        let mut series = [simd.splat_f32s(1.0 / 5040.0); INTERLEAVED];
        for factorial in [720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
            for (sum, &remainder) in series.iter_mut().zip(&remainders) {
                *sum = simd.mul_add_e_f32s(*sum, remainder, simd.splat_f32s(1.0 / factorial));
            }
        }
        for (power, &sum) in vectors.iter_mut().zip(&series) {
            *power = simd.mul_f32s(*power, sum);
        }
    }
}

/// `exp(x)` is the first times the `exp` of the second, which is small.
#[inline(always)]
fn power_of_two_and_remainder<S: Simd>(simd: S, x: S::f32s) -> (S::f32s, S::f32s) {
    // Adding 1.5 x 2^23 rounds to an integer, and leaves it in the low bits. With 127 more, those
    // are the exponent of a float.
    let rounder = simd.splat_f32s(12_582_912.0 + 127.0);
    // The floor keeps products of the result clear of subnormal numbers, which are very slow.
    let x = simd.max_f32s(x, simd.splat_f32s(-50.0));
    let x = simd.min_f32s(x, simd.splat_f32s(50.0));
    let shifted = simd.mul_add_e_f32s(x, simd.splat_f32s(std::f32::consts::LOG2_E), rounder);
    let exponent = simd.sub_f32s(shifted, rounder);
    // ln 2 is taken off in two parts, of which the first multiplies exactly.
    let remainder = simd.mul_add_e_f32s(exponent, simd.splat_f32s(-355.0 / 512.0), x);
    let remainder = simd.mul_add_e_f32s(exponent, simd.splat_f32s(2.121_944_4e-4), remainder);
    let bits = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(shifted), simd.splat_u32s(23));
    (simd.transmute_f32s_u32s(bits), remainder)
}

/// x times the sigmoid of `linear * x + cubic * x^3`.
#[derive(Clone, Copy)]
pub struct Activation {
    linear: f32,
    cubic: f32,
}

impl Activation {
    /// PyTorch's tanh approximation.
    pub const GELU: Self = Self {
        linear: 1.595_769_2,
        cubic: 1.595_769_2 * 0.044_715,
    };
    pub const SILU: Self = Self {
        linear: 1.0,
        cubic: 0.0,
    };

    pub fn apply(self, rows: &mut [Row]) {
        Arch::new().dispatch(Activating(self, rows));
    }
}

struct Activating<'a>(Activation, &'a mut [Row]);

impl WithSimd for Activating<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(Activation { linear, cubic }, rows) = self;
        for row in rows {
            let mut odds_against = *row;
            odds_against.change(|x| -x * (linear + cubic * x * x));
            exponentiate(simd, &mut odds_against);
            row.join(&odds_against, |x, odds| x / (1.0 + odds));
        }
    }
}
