//! Comparing two arms that ran the same tasks.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Discrete, DiscreteCDF, Normal};

use super::{Estimate, binomial, jackknife_error, mean, quantile, t_critical, wilson};
use optotype_base::seeded::Draws;

const RESAMPLES: usize = 4000;
pub const FEWEST_TO_RESAMPLE: usize = 5;

/// Pairs, by where they passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct PairCounts {
    pub both: usize,
    pub only_a: usize,
    pub only_b: usize,
    pub neither: usize,
}

fn mcnemar(only_a: usize, only_b: usize) -> f64 {
    (2.0 * binomial(0.5, only_a + only_b).cdf(only_a.min(only_b) as u64)).min(1.0)
}

impl PairCounts {
    pub fn of(pairs: impl IntoIterator<Item = (bool, bool)>) -> Self {
        let mut counts = Self::default();
        for pair in pairs {
            *match pair {
                (true, true) => &mut counts.both,
                (true, false) => &mut counts.only_a,
                (false, true) => &mut counts.only_b,
                (false, false) => &mut counts.neither,
            } += 1;
        }
        counts
    }

    pub fn pairs(&self) -> usize {
        self.both + self.only_a + self.only_b + self.neither
    }

    /// McNemar's exact two-sided test.
    pub fn mcnemar(&self) -> f64 {
        mcnemar(self.only_a, self.only_b)
    }

    /// B's pass rate less A's, with Newcombe's score interval for paired data (his method 10).
    pub fn difference(&self) -> Option<Estimate> {
        let [both, only_a, only_b, neither] =
            [self.both, self.only_a, self.only_b, self.neither].map(|count| count as f64);
        let n = both + only_a + only_b + neither;
        let (passed_a, passed_b) = (both + only_a, both + only_b);
        let margins = passed_a * (n - passed_a) * passed_b * (n - passed_b);
        let cross = both * neither - only_a * only_b;
        let cross = if cross > 0.0 {
            (cross - n / 2.0).max(0.0)
        } else {
            cross
        };
        let correlation = if margins > 0.0 {
            cross / margins.sqrt()
        } else {
            0.0
        };
        let reach = |x: f64, y: f64| (x * x - 2.0 * correlation * x * y + y * y).max(0.0).sqrt();
        let ([low_a, high_a], [low_b, high_b]) = (wilson(passed_a, n), wilson(passed_b, n));
        let (a, b) = (passed_a / n, passed_b / n);
        let interval = [
            b - a - reach(b - low_b, high_a - a),
            b - a + reach(high_b - b, a - low_a),
        ];
        (n > 0.0).then_some(Estimate {
            value: b - a,
            interval,
        })
    }
}

/// The pooled difference, with the wider of Newcombe's interval and a leave-one-task-out t interval.
pub fn clustered_difference(tasks: &[PairCounts]) -> Option<Estimate> {
    let sum = |field: fn(&PairCounts) -> usize| tasks.iter().map(field).sum();
    let all = PairCounts {
        both: sum(|t| t.both),
        only_a: sum(|t| t.only_a),
        only_b: sum(|t| t.only_b),
        neither: sum(|t| t.neither),
    };
    let Estimate {
        value,
        interval: [low, high],
    } = all.difference()?;
    if all.pairs() == tasks.len() {
        return all.difference();
    }
    if tasks.len() < 2 {
        return Some(Estimate {
            value,
            interval: [-1.0, 1.0],
        });
    }
    let net = |counts: &PairCounts| counts.only_b as f64 - counts.only_a as f64;
    let without: Vec<f64> = tasks
        .iter()
        .map(|task| (net(&all) - net(task)) / (all.pairs() - task.pairs()) as f64)
        .collect();
    let reach = t_critical(0.05, tasks.len() - 1) * jackknife_error(&without);
    // When every task agrees the jackknife sees no spread; a task of a kind not yet met is still possible.
    let unseen = if reach < 1e-9 {
        wilson(0.0, tasks.len() as f64)[1]
    } else {
        0.0
    };
    let reach = reach.max(unseen);
    Some(Estimate {
        value,
        interval: [
            low.min(value - reach).max(-1.0),
            high.max(value + reach).min(1.0),
        ],
    })
}

/// The exact two-sided test that swaps the arms of whole tasks. With one pair a task it is McNemar's.
pub fn sign_flip_p(tasks: &[PairCounts]) -> f64 {
    let sizes: Vec<usize> = tasks
        .iter()
        .map(|task| task.only_a.abs_diff(task.only_b))
        .filter(|&size| size > 0)
        .collect();
    let total: usize = sizes.iter().sum();
    let for_b: usize = tasks
        .iter()
        .map(|task| task.only_b.saturating_sub(task.only_a))
        .sum();
    let mut chances = vec![0.0; for_b.min(total - for_b) + 1];
    chances[0] = 1.0;
    for size in sizes {
        for sum in (0..chances.len()).rev() {
            chances[sum] =
                (chances[sum] + sum.checked_sub(size).map_or(0.0, |rest| chances[rest])) / 2.0;
        }
    }
    (2.0 * chances.iter().sum::<f64>()).min(1.0)
}

/// Holm's adjusted p-values, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut floor) = (vec![0.0; p_values.len()], 0.0);
    for (rank, index) in order.into_iter().enumerate() {
        floor = (p_values[index] * (p_values.len() - rank) as f64).clamp(floor, 1.0);
        adjusted[index] = floor;
    }
    adjusted
}

/// The exact chance that McNemar's test rejects at `alpha`, when the arms pass independently at these rates.
pub fn mcnemar_power([a, b]: [f64; 2], pairs: usize, alpha: f64) -> f64 {
    let (only_a, only_b) = (a * (1.0 - b), b * (1.0 - a));
    if only_a + only_b == 0.0 {
        return 0.0;
    }
    let discordant = binomial(only_a + only_b, pairs);
    // Splits with a minority below this reject. It only grows with the number of discordant pairs.
    let mut bound = 0;
    let by_count = (1..=pairs).map(|count| {
        while 2 * bound < count && mcnemar(bound, count - bound) <= alpha {
            bound += 1;
        }
        let minority = |share: f64| {
            bound.checked_sub(1).map_or(0.0, |most| {
                binomial(share / (only_a + only_b), count).cdf(most as u64)
            })
        };
        discordant.pmf(count as u64) * (minority(only_a) + minority(only_b))
    });
    by_count.sum::<f64>().min(1.0)
}

/// About the fewest pairs that give this power; `None` if `most` do not.
pub fn pairs_for_power(rates: [f64; 2], alpha: f64, power: f64, most: usize) -> Option<usize> {
    let sizes: Vec<usize> = (1..=most).collect();
    sizes
        .get(sizes.partition_point(|&pairs| mcnemar_power(rates, pairs, alpha) < power))
        .copied()
}

/// The mean of paired differences, by [`bootstrap`].
pub fn bootstrap_mean(tasks: &[Vec<f64>], seed: u64) -> Option<Estimate> {
    bootstrap(tasks.len(), seed, |picked| {
        mean(picked.iter().flat_map(|&task| &tasks[task]).copied())
    })
}

/// A statistic of the tasks that it is given by number, with a percentile interval from resampling whole tasks.
/// `None` with too few.
///
/// Plain percentiles are too narrow for few tasks, so they are expanded as a t interval is (Hesterberg, 2015).
pub fn bootstrap(
    tasks: usize,
    seed: u64,
    statistic: impl Fn(&[usize]) -> Option<f64>,
) -> Option<Estimate> {
    let mut picked: Vec<usize> = (0..tasks).collect();
    let (value, count) = (
        statistic(&picked).filter(|_| tasks >= FEWEST_TO_RESAMPLE)?,
        tasks as f64,
    );
    let tail =
        Normal::standard().cdf(-(count / (count - 1.0)).sqrt() * t_critical(0.05, tasks - 1));
    let mut draws = Draws::new(seed, "bootstrap");
    let resample = |_| {
        picked.fill_with(|| draws.below(tasks));
        statistic(&picked)
    };
    let values: Vec<f64> = (0..RESAMPLES).filter_map(resample).collect();
    Some(Estimate {
        value,
        interval: [quantile(&values, tail)?, quantile(&values, 1.0 - tail)?],
    })
}

/// The chance that the interval of a difference in passes lies within `margin`, when the arms are equal and a share
/// `flips` of the pairs disagree. It is the normal approximation.
pub fn equivalence_power(flips: f64, pairs: usize, margin: f64) -> f64 {
    (2.0 * Normal::standard().cdf(margin / (flips / pairs as f64).sqrt() - super::Z_95) - 1.0)
        .max(0.0)
}
