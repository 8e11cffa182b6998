//! `optotype experiment power`

use anyhow::{bail, ensure};
use clap::Args;
use optotype_stats::{mcnemar_power, pairs_for_power};
use serde_json::json;

use crate::report::{Output, Status};
use crate::schema::plan::MOST_PAIRS;

pub const USUAL_POWER: f64 = 0.8;

#[derive(Args)]
pub struct Arguments {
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

pub fn run(
    Arguments {
        rates,
        pairs,
        alpha,
    }: Arguments,
) -> anyhow::Result<Output> {
    let [a @ 0.0..=1.0, b @ 0.0..=1.0] = rates[..] else {
        bail!("--rates takes two shares from 0 to 1, as in 0.3,0.8")
    };
    ensure!(
        (1..=MOST_PAIRS).contains(&pairs),
        "--pairs must be from 1 to {MOST_PAIRS}"
    );
    ensure!(
        alpha > 0.0 && alpha <= 0.5,
        "--alpha must be above 0 and at most 0.5"
    );
    let (power, enough) = (
        mcnemar_power([a, b], pairs, alpha),
        pairs_for_power([a, b], alpha, USUAL_POWER, MOST_PAIRS),
    );
    let text = format!(
        "Power {power:.3} with {pairs} pairs, for rates {a} and {b} at a two-sided {alpha}. {}",
        advice(enough)
    );
    Ok(Output::new(
        &json!({"power": power, "pairs": pairs, "rates": rates, "alpha": alpha, "pairs_for_80_percent": enough}),
        text,
        Status::Clean,
    ))
}

pub fn advice(enough: Option<usize>) -> String {
    enough.map_or(
        format!("Even {MOST_PAIRS} pairs would not give {USUAL_POWER}."),
        |pairs| format!("{pairs} pairs give {USUAL_POWER}."),
    )
}
