//! The distributions that tests and intervals draw on.

use statrs::distribution::{Binomial, ContinuousCDF, StudentsT};

/// The multiple of a standard deviation that holds 95% of a normal distribution.
pub(crate) const Z_95: f64 = 1.959_963_984_540_054;

pub(crate) fn binomial(chance: f64, trials: usize) -> Binomial {
    Binomial::new(chance.clamp(0.0, 1.0), trials as u64).expect("the chance is in range")
}

/// The multiple of a standard error that leaves `alpha` outside a two-sided interval.
pub fn t_critical(alpha: f64, degrees: usize) -> f64 {
    StudentsT::new(0.0, 1.0, degrees as f64)
        .map_or(f64::INFINITY, |t| t.inverse_cdf(1.0 - alpha / 2.0))
}
