//! The chance that a paired test detects a difference.

use clap::Args;
use optotype_base::error::{Result, reject};

use super::analysis::power::TestPower;
use super::analysis::stopping::StopRule;
use super::plan::MOST_PAIRS;
use super::report::plan::savings;
use crate::render::output::{Output, Status};

#[derive(Args)]
pub struct PowerArguments {
    /// The two arms' pass rates, taken as independent
    #[arg(long, value_delimiter = ',', required = true, value_name = "A,B")]
    rates: Vec<f64>,
    /// The number of pairs
    #[arg(long, value_name = "N")]
    pairs: usize,
    /// The two-sided level of the test
    #[arg(long, default_value_t = 0.05)]
    alpha: f64,
    /// For a plan with `stop_early = true`; also gives the expected number of pairs
    #[arg(long)]
    stop_early: bool,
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
    let mut test = TestPower::of([a, b], arguments.pairs, arguments.alpha);
    if arguments.stop_early {
        test = test.stopped_by(&StopRule::of_one_test(arguments.pairs, arguments.alpha));
    }
    let mut text = format!(
        "Power {:.3} with {} pairs, for rates {a} and {b} at a two-sided {}. {}",
        test.power,
        test.pairs,
        test.alpha,
        test.advice()
    );
    if let Some(stopping) = &test.stopping {
        text += &format!("\n{}", savings(stopping));
    }
    Ok(Output::new(&test, text, Status::Clean))
}
