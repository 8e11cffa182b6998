//! The curve that best fits a set of charts, and the interval of its threshold.

use super::counts::counted_threshold;
use super::curve::{Curve, MIDPOINT_STEP};
use crate::distributions::{Z_95, t_critical};
use crate::rate::{Cluster, design_effect};
use crate::resampling::jackknife_error;
use crate::tally::Tally;

/// No curve gives less chance than this, so that one lucky guess cannot rule it out.
const LEAST_CHANCE: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold {
    /// `None` if the ladder's largest size does not reach it; the smallest size if it lies below
    /// the ladder.
    pub size: Option<f64>,
    /// `None` for an end that lies off the ladder.
    pub interval: [Option<f64>; 2],
    pub lapse: f64,
    /// The size at which half of the unlapsed strings are read.
    pub midpoint: f64,
    /// The logistic's scale, in log size.
    pub width: f64,
}

pub struct ThresholdFit {
    smallest_size: f64,
    largest_size: f64,
    charts: usize,
    curves: Vec<Curve>,
    /// Of all the charts together, under each curve.
    log_likelihoods: Vec<f64>,
    best: Curve,
    /// Of the log threshold, from leaving out one chart at a time.
    standard_error: f64,
    /// How many lapses count as one, when they come a chart at a time, as from a reader who stops
    /// early.
    lapse_effect: f64,
    all_read: bool,
    /// The log size from which the counts themselves, with no curve fitted, meet the criterion.
    counted_log_threshold: f64,
}

impl ThresholdFit {
    /// Each chart has one tally for each of `sizes`, which are largest first. `None` without data.
    pub fn new(sizes: &[f64], charts: &[Vec<Tally>]) -> Option<Self> {
        if charts.is_empty() {
            return None;
        }
        let smallest_size = sizes.iter().copied().reduce(f64::min)?;
        let largest_size = sizes.iter().copied().reduce(f64::max)?;
        let grid_top = largest_size.ln() + 0.5;
        let curves = Curve::grid(smallest_size.ln() - 1.0, grid_top);

        let by_chart = log_likelihoods_by_chart(&curves, sizes, charts);
        let log_likelihoods: Vec<f64> = (0..curves.len())
            .map(|curve| by_chart.iter().map(|chart| chart[curve]).sum())
            .collect();
        let scores: Vec<f64> = log_likelihoods
            .iter()
            .zip(&curves)
            .map(|(log_likelihood, curve)| log_likelihood + curve.log_prior())
            .collect();
        let best = highest_scoring(&curves, |curve| scores[curve]);

        let below_ladder = smallest_size.ln() - MIDPOINT_STEP;
        let leave_one_out: Vec<f64> = by_chart
            .iter()
            .map(|left_out| highest_scoring(&curves, |curve| scores[curve] - left_out[curve]))
            .map(|curve| curve.threshold().clamp(below_ladder, grid_top))
            .collect();

        Some(Self {
            smallest_size,
            largest_size,
            charts: charts.len(),
            curves,
            log_likelihoods,
            best,
            standard_error: jackknife_error(&leave_one_out),
            lapse_effect: lapse_effect(sizes, charts, best.threshold()),
            all_read: charts.iter().flatten().all(|tally| tally.missed == 0),
            counted_log_threshold: counted_threshold(sizes, charts).ln(),
        })
    }

    pub fn threshold(&self) -> Threshold {
        let smallest = self.smallest_size;
        let largest = self.largest_size;
        let size = if self.all_read {
            smallest
        } else {
            self.best.threshold().exp().max(smallest)
        };
        let [low, high] = self.interval();
        Threshold {
            size: (size <= largest).then_some(size),
            interval: [
                (low > smallest).then_some(low.min(largest)),
                (high <= largest).then_some(high.max(smallest)),
            ],
            lapse: self.best.lapse,
            midpoint: self.best.midpoint.exp(),
            width: self.best.width,
        }
    }

    /// It joins two: the profile likelihood's, which knows how little a few strings can show, and
    /// the jackknife's, which knows that the strings of one chart succeed and fail together. A
    /// smooth curve can pass over a plateau just under the criterion, so the upper end never falls
    /// short of where the counts reach it.
    fn interval(&self) -> [f64; 2] {
        if self.charts < 2 {
            return [0.0, f64::INFINITY];
        }
        let centre = self.best.threshold();
        let margin = t_critical(0.05, self.charts - 1) * self.standard_error;
        let jackknife_ends = [centre - margin, centre + margin];

        let mut low = f64::INFINITY;
        let mut high = self.counted_log_threshold;
        for end in self.plausible_thresholds().chain(jackknife_ends) {
            low = low.min(end);
            high = high.max(end);
        }
        [low.exp(), high.exp()]
    }

    /// The log thresholds of the curves that the results allow.
    fn plausible_thresholds(&self) -> impl Iterator<Item = f64> {
        let peak = self
            .log_likelihoods
            .iter()
            .copied()
            .fold(f64::MIN, f64::max);
        // A few charts can all come out well by luck, and then the jackknife sees nothing. So the
        // cutoff is widened, by enough to keep the simulated coverage for a reader who sometimes
        // stops early.
        let widening = 1.0 + 7.0 / (self.charts * self.charts) as f64;
        let cutoff = Z_95 * Z_95 * self.lapse_effect * widening;
        self.curves
            .iter()
            .zip(&self.log_likelihoods)
            .filter(move |&(_, log_likelihood)| 2.0 * (peak - log_likelihood) <= cutoff)
            .map(|(curve, _)| curve.threshold())
    }
}

/// For each chart, its log likelihood under each curve.
fn log_likelihoods_by_chart(
    curves: &[Curve],
    sizes: &[f64],
    charts: &[Vec<Tally>],
) -> Vec<Vec<f64>> {
    let mut by_chart = vec![vec![0.0; curves.len()]; charts.len()];
    for (row, size) in sizes.iter().enumerate() {
        let log_chances: Vec<(f64, f64)> = curves
            .iter()
            .map(|curve| curve.chance(size.ln()).max(LEAST_CHANCE))
            .map(|chance| (chance.ln(), (1.0 - chance).ln()))
            .collect();
        for (sums, chart) in by_chart.iter_mut().zip(charts) {
            let read = f64::from(chart[row].read);
            let missed = f64::from(chart[row].missed);
            for (sum, (of_reading, of_missing)) in sums.iter_mut().zip(&log_chances) {
                *sum += read * of_reading + missed * of_missing;
            }
        }
    }
    by_chart
}

/// `score` is given a curve's index. A tie goes to the later curve.
fn highest_scoring(curves: &[Curve], score: impl Fn(usize) -> f64) -> Curve {
    let best = (0..curves.len()).max_by(|&a, &b| score(a).total_cmp(&score(b)));
    curves[best.unwrap_or(0)]
}

/// The design effect of the strings that are large enough to be read, with a chart as a cluster.
fn lapse_effect(sizes: &[f64], charts: &[Vec<Tally>], log_threshold: f64) -> f64 {
    let mut clusters = Vec::new();
    for chart in charts {
        let mut legible = Cluster::default();
        for (size, tally) in sizes.iter().zip(chart) {
            if size.ln() >= log_threshold {
                legible.successes += tally.read as usize;
                legible.trials += (tally.read + tally.missed) as usize;
            }
        }
        clusters.push(legible);
    }
    design_effect(&clusters).unwrap_or(1.0)
}
