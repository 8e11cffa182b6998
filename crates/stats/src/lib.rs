//! Exact tests, intervals and power. Intervals are two-sided and 95% unless a function takes a level.

mod line;
mod paired;
mod psychometric;

use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

pub use line::Line;
pub use paired::{
    FEWEST_TO_RESAMPLE, PairCounts, bootstrap, bootstrap_mean, clustered_difference,
    equivalence_power, holm, mcnemar_power, pairs_for_power, sign_flip_p,
};
pub use psychometric::{Tally, Threshold, ThresholdFit};

const Z_95: f64 = 1.959_963_984_540_054;

/// A value and its interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub interval: [f64; 2],
}

/// Wilson's score interval for `k` successes in `n`. Either may be fractional, for an effective sample size.
pub fn wilson(k: f64, n: f64) -> [f64; 2] {
    if n == 0.0 {
        return [0.0, 1.0];
    }
    let spread = Z_95 * (k * (n - k) / n + Z_95 * Z_95 / 4.0).sqrt();
    [-spread, spread]
        .map(|side| ((k + Z_95 * Z_95 / 2.0 + side) / (n + Z_95 * Z_95)).clamp(0.0, 1.0))
}

/// A share of successes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    pub k: usize,
    pub n: usize,
    pub value: Option<f64>,
    pub interval: [f64; 2],
}

impl Rate {
    /// From `(successes, trials)` per cluster: Wilson's interval, widened by the design effect.
    pub fn clustered(clusters: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let clusters: Vec<(usize, usize)> = clusters.into_iter().filter(|&(_, n)| n > 0).collect();
        let (k, n) = clusters.iter().fold((0, 0), |sum, cluster| {
            (sum.0 + cluster.0, sum.1 + cluster.1)
        });
        // When nothing shows how alike a cluster's trials are, each cluster counts once.
        let effect =
            design_effect(&clusters).unwrap_or((n as f64 / clusters.len() as f64).max(1.0));
        let value = (n > 0).then(|| k as f64 / n as f64);
        Self {
            k,
            n,
            value,
            interval: wilson(k as f64 / effect, n as f64 / effect),
        }
    }
}

/// How many of these clustered `(successes, trials)` are worth one independent trial; `None` if nothing varies.
fn design_effect(clusters: &[(usize, usize)]) -> Option<f64> {
    let (k, n) = clusters.iter().fold((0.0, 0.0), |sum, &(k, n)| {
        (sum.0 + k as f64, sum.1 + n as f64)
    });
    let (share, count) = (k / n, clusters.len() as f64);
    (k > 0.0 && k < n && count >= 2.0).then(|| {
        let scatter: f64 = clusters
            .iter()
            .map(|&(k, n)| (k as f64 - share * n as f64).powi(2))
            .sum();
        (scatter * count / (count - 1.0) / (n * share * (1.0 - share)))
            .clamp(1.0, (n / count).max(1.0))
    })
}

/// A p-value to two significant figures, or four decimals if that is more.
pub fn written_p(p: f64) -> String {
    match p {
        ..0.000_01 => format!("{p:.1e}"),
        ..0.01 => format!("{p:.*}", (1.0 - p.log10().floor()) as usize),
        _ => format!("{p:.4}"),
    }
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// Interpolated between order statistics, as NumPy does by default.
pub fn quantile(values: &[f64], share: f64) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let place = share * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (
        sorted[place.floor() as usize],
        sorted[place.ceil() as usize],
    );
    Some(below + place.fract() * (above - below))
}

/// The order statistics that bracket a quantile; `None` for an end that the sample is too small to give.
pub fn quantile_interval(values: &[f64], share: f64) -> [Option<f64>; 2] {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let below = binomial(share, sorted.len());
    let rank = |chance: f64| (0..=sorted.len()).find(|&count| below.cdf(count as u64) >= chance);
    [
        rank(0.025).and_then(|rank| rank.checked_sub(1)),
        rank(0.975),
    ]
    .map(|index| sorted.get(index?).copied())
}

fn binomial(chance: f64, trials: usize) -> Binomial {
    Binomial::new(chance.clamp(0.0, 1.0), trials as u64).expect("the chance is in range")
}

pub fn median(values: &[f64]) -> Option<f64> {
    quantile(values, 0.5)
}

/// The multiple of a standard error that leaves `alpha` outside a two-sided interval.
pub fn t_critical(alpha: f64, degrees: usize) -> f64 {
    StudentsT::new(0.0, 1.0, degrees as f64)
        .map_or(f64::INFINITY, |t| t.inverse_cdf(1.0 - alpha / 2.0))
}

/// The standard error implied by estimates that each leave one cluster out.
pub fn jackknife_error(leave_one_out: &[f64]) -> f64 {
    let centre = mean(leave_one_out.iter().copied()).unwrap_or(0.0);
    let spread = mean(leave_one_out.iter().map(|value| (value - centre).powi(2))).unwrap_or(0.0);
    (spread * leave_one_out.len().saturating_sub(1) as f64).sqrt()
}

#[cfg(test)]
mod tests;
