//! The chance that a paired test detects a difference.

use clap::Args;
use optotype_base::error::{Result, reject};

use super::analysis::power::TestPower;
use super::plan::MOST_PAIRS;
use crate::render::output::{Output, Status};

#[derive(Args)]
pub struct PowerArguments {
    /// The two arms' pass rates, taken as independent
    #[arg(long, value_delimiter = ',', required = true, value_name = "A,B")]
    rates: Vec<f64>,
    /// The number of pairs
    #[arg(long, value_name = "N")]
    pairs: usize,
    /// The two-sided level of McNemar's exact test
    #[arg(long, default_value_t = 0.05)]
    alpha: f64,
}

pub fn power(arguments: &PowerArguments) -> Result<Output> {
    let [a @ 0.0..=1.0, b @ 0.0..=1.0] = arguments.rates[..] else {
        reject!("--rates takes two shares from 0 to 1, as in 0.3,0.8");
    };
    if !(1..=MOST_PAIRS).contains(&arguments.pairs) {
        reject!("--pairs must be from 1 to {MOST_PAIRS}");
    }
    let is_a_level = arguments.alpha > 0.0 && arguments.alpha <= 0.5;
    if !is_a_level {
        reject!("--alpha must be above 0 and at most 0.5");
    }
    let test = TestPower::of([a, b], arguments.pairs, arguments.alpha);
    let text = format!(
        "Power {:.3} with {} pairs, for rates {a} and {b} at a two-sided {}. {}",
        test.power,
        test.pairs,
        test.alpha,
        test.advice()
    );
    Ok(Output::new(&test, text, Status::Clean))
}
