//! The chance that a paired test detects a difference.

use optotype_base::error::{Result, reject};

use super::analysis::power::TestPower;
use super::plan::MOST_PAIRS;

pub struct PowerOptions {
    /// The two arms' pass rates.
    pub rates: Vec<f64>,
    pub pairs: usize,
    pub alpha: f64,
}

pub fn power(options: &PowerOptions) -> Result<TestPower> {
    let [a @ 0.0..=1.0, b @ 0.0..=1.0] = options.rates[..] else {
        reject!("--rates takes two shares from 0 to 1, as in 0.3,0.8");
    };
    if !(1..=MOST_PAIRS).contains(&options.pairs) {
        reject!("--pairs must be from 1 to {MOST_PAIRS}");
    }
    let is_a_level = options.alpha > 0.0 && options.alpha <= 0.5;
    if !is_a_level {
        reject!("--alpha must be above 0 and at most 0.5");
    }
    Ok(TestPower::of([a, b], options.pairs, options.alpha))
}
