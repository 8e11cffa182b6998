//! One endpoint's level in one arm.

use optotype_stats::{Estimate, Rate, estimate_from_totals};
use serde::Serialize;

use crate::agent::endpoints::Endpoint;
use crate::agent::endpoints::Measured;

#[derive(Clone, Debug, Serialize)]
pub struct Level {
    pub amount: f64,
    pub out_of: f64,
    /// `None` with too few tasks.
    pub estimate: Option<Estimate>,
}

impl Level {
    pub fn of(endpoint: Endpoint, by_task: &[Vec<Measured>], seed: u64) -> Self {
        let tasks: Vec<Measured> = by_task
            .iter()
            .map(|trials| Measured::total(trials.iter().copied()))
            .filter(|task| task.out_of > 0.0)
            .collect();
        let Measured { amount, out_of } = Measured::total(tasks.iter().copied());
        let estimate = if endpoint.is_share() {
            share(&tasks)
        } else {
            resampled_ratio(&tasks, seed)
        };
        Self {
            amount,
            out_of,
            estimate,
        }
    }
}

fn share(tasks: &[Measured]) -> Option<Estimate> {
    let counts = tasks
        .iter()
        .map(|task| (task.amount as usize, task.out_of as usize));
    let rate = Rate::clustered(counts);
    Some(Estimate {
        value: rate.value?,
        interval: rate.interval,
    })
}

fn resampled_ratio(tasks: &[Measured], seed: u64) -> Option<Estimate> {
    let mut ratio = estimate_from_totals(tasks, seed, Measured::ratio)?;
    // No amount is negative, though a t interval can reach below zero.
    ratio.interval[0] = ratio.interval[0].max(0.0);
    Some(ratio)
}
