//! Shares of successes, with intervals that allow for trials that come in clusters.

use serde::Serialize;
use statrs::distribution::{Beta, ContinuousCDF};

use crate::distributions::Z_95;
use crate::tally::Tally;

/// A share of successes: `k` in `n`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    pub k: usize,
    pub n: usize,
    pub value: Option<f64>,
    pub interval: [f64; 2],
}

/// Trials that may succeed and fail together.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cluster {
    pub successes: usize,
    pub trials: usize,
}

impl Cluster {
    fn pooled(clusters: &[Self]) -> Self {
        Self {
            successes: clusters.iter().map(|cluster| cluster.successes).sum(),
            trials: clusters.iter().map(|cluster| cluster.trials).sum(),
        }
    }
}

impl Rate {
    /// From `(successes, trials)` per cluster: Wilson's interval, widened by the design effect.
    pub fn clustered(clusters: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let clusters: Vec<Cluster> = clusters
            .into_iter()
            .map(|(successes, trials)| Cluster { successes, trials })
            .filter(|cluster| cluster.trials > 0)
            .collect();
        let all = Cluster::pooled(&clusters);
        let successes = all.successes as f64;
        let trials = all.trials as f64;
        // When nothing shows how alike a cluster's trials are, each cluster counts once.
        let mean_cluster_size = (trials / clusters.len() as f64).max(1.0);
        let effect = design_effect(&clusters).unwrap_or(mean_cluster_size);
        Self {
            k: all.successes,
            n: all.trials,
            value: (all.trials > 0).then(|| successes / trials),
            interval: wilson(successes / effect, trials / effect),
        }
    }

    /// For the strings of a model's calls, however their misses cluster.
    ///
    /// It is Clopper and Pearson's interval with each call as one trial, which is worth its share.
    /// No share from 0 to 1 varies more than an all-or-nothing one with the same mean.
    pub fn by_call(calls: impl IntoIterator<Item = Tally>) -> Self {
        let calls: Vec<Tally> = calls.into_iter().filter(|call| call.shown() > 0).collect();
        let all: Tally = calls.iter().copied().sum();
        let trials = calls.len() as f64;
        Self {
            k: all.read as usize,
            n: all.shown() as usize,
            value: (all.shown() > 0).then(|| all.share()),
            interval: clopper_pearson(all.share() * trials, trials),
        }
    }
}

/// The counts may be fractional.
fn clopper_pearson(successes: f64, trials: f64) -> [f64; 2] {
    let failures = trials - successes;
    // With no success, or no failure, there is no such distribution and the end is the limit.
    let low = Beta::new(successes, failures + 1.0).map_or(0.0, |beta| beta.inverse_cdf(0.025));
    let high = Beta::new(successes + 1.0, failures).map_or(1.0, |beta| beta.inverse_cdf(0.975));
    [low, high]
}

/// Wilson's score interval. The counts may be fractional, for an effective sample size.
pub(crate) fn wilson(successes: f64, trials: f64) -> [f64; 2] {
    if trials == 0.0 {
        return [0.0, 1.0];
    }
    let z_squared = Z_95 * Z_95;
    let centre = successes + z_squared / 2.0;
    let spread = Z_95 * (successes * (trials - successes) / trials + z_squared / 4.0).sqrt();
    [centre - spread, centre + spread].map(|end| (end / (trials + z_squared)).clamp(0.0, 1.0))
}

/// How many of these clustered trials are worth one independent trial; `None` if nothing varies.
pub(crate) fn design_effect(clusters: &[Cluster]) -> Option<f64> {
    let all = Cluster::pooled(clusters);
    let outcomes_vary = 0 < all.successes && all.successes < all.trials;
    if !outcomes_vary || clusters.len() < 2 {
        return None;
    }
    let count = clusters.len() as f64;
    let trials = all.trials as f64;
    let share = all.successes as f64 / trials;
    let scatter: f64 = clusters
        .iter()
        .map(|cluster| (cluster.successes as f64 - share * cluster.trials as f64).powi(2))
        .sum();
    let variance = scatter * count / (count - 1.0);
    let variance_if_independent = trials * share * (1.0 - share);
    let mean_cluster_size = (trials / count).max(1.0);
    Some((variance / variance_if_independent).clamp(1.0, mean_cluster_size))
}
