//! The bootstrap and the jackknife, over whole clusters.

use optotype_base::seeded::Draws;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::distributions::t_critical;
use crate::estimate::Estimate;
use crate::summary::{mean, quantile};

const RESAMPLES: usize = 4000;
pub const FEWEST_TO_RESAMPLE: usize = 5;

/// The mean of paired differences, by [`bootstrap`].
pub fn bootstrap_mean(tasks: &[Vec<f64>], seed: u64) -> Option<Estimate> {
    bootstrap(tasks.len(), seed, |picked| {
        mean(picked.iter().flat_map(|&task| &tasks[task]).copied())
    })
}

/// A statistic of the tasks that it is given by number, with a percentile interval from resampling
/// whole tasks. `None` with too few.
pub fn bootstrap(
    tasks: usize,
    seed: u64,
    statistic: impl Fn(&[usize]) -> Option<f64>,
) -> Option<Estimate> {
    if tasks < FEWEST_TO_RESAMPLE {
        return None;
    }
    let mut picked: Vec<usize> = (0..tasks).collect();
    let value = statistic(&picked)?;

    let mut draws = Draws::new(seed, "bootstrap");
    let mut resampled = Vec::with_capacity(RESAMPLES);
    for _ in 0..RESAMPLES {
        picked.fill_with(|| draws.below(tasks));
        if let Some(value) = statistic(&picked) {
            resampled.push(value);
        }
    }
    let tail = expanded_tail(tasks);
    Some(Estimate {
        value,
        interval: [
            quantile(&resampled, tail)?,
            quantile(&resampled, 1.0 - tail)?,
        ],
    })
}

/// The share of resamples to leave beyond each end. Plain percentiles are too narrow for few
/// tasks, so they are expanded as a t interval is (Hesterberg, 2015).
fn expanded_tail(tasks: usize) -> f64 {
    let count = tasks as f64;
    let expansion = (count / (count - 1.0)).sqrt();
    Normal::standard().cdf(-expansion * t_critical(0.05, tasks - 1))
}

/// The standard error implied by estimates that each leave one cluster out.
pub fn jackknife_error(leave_one_out: &[f64]) -> f64 {
    let centre = mean(leave_one_out.iter().copied()).unwrap_or(0.0);
    let squares = leave_one_out.iter().map(|value| (value - centre).powi(2));
    let spread = mean(squares).unwrap_or(0.0);
    (spread * leave_one_out.len().saturating_sub(1) as f64).sqrt()
}
