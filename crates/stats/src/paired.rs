//! Comparing two arms that ran the same tasks.

use serde::Serialize;
use statrs::distribution::DiscreteCDF;

use crate::distributions::{binomial, t_critical};
use crate::estimate::Estimate;
use crate::p_value::two_sided;
use crate::rate::wilson;
use crate::resampling::jackknife_error;

/// Pairs, by where they passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct PairCounts {
    pub both: usize,
    pub only_a: usize,
    pub only_b: usize,
    pub neither: usize,
}

impl PairCounts {
    /// Counts pairs of whether A passed and whether B did.
    pub fn of(pairs: impl IntoIterator<Item = (bool, bool)>) -> Self {
        let mut counts = Self::default();
        for pair in pairs {
            match pair {
                (true, true) => counts.both += 1,
                (true, false) => counts.only_a += 1,
                (false, true) => counts.only_b += 1,
                (false, false) => counts.neither += 1,
            }
        }
        counts
    }

    fn pooled(tasks: &[Self]) -> Self {
        let mut all = Self::default();
        for task in tasks {
            all.both += task.both;
            all.only_a += task.only_a;
            all.only_b += task.only_b;
            all.neither += task.neither;
        }
        all
    }

    pub fn pairs(&self) -> usize {
        self.both + self.only_a + self.only_b + self.neither
    }

    /// B's passes less A's.
    fn net_gain(&self) -> f64 {
        self.only_b as f64 - self.only_a as f64
    }

    /// How many passes A has, and how many B has.
    fn passes(&self) -> [f64; 2] {
        [self.only_a, self.only_b].map(|alone| (self.both + alone) as f64)
    }

    /// McNemar's exact two-sided test.
    pub fn mcnemar(&self) -> f64 {
        mcnemar(self.only_a, self.only_b)
    }

    /// B's pass rate less A's, with Newcombe's score interval for paired data (his method 10).
    pub fn difference(&self) -> Option<Estimate> {
        if self.pairs() == 0 {
            return None;
        }
        let pairs = self.pairs() as f64;
        let [passed_a, passed_b] = self.passes();
        let rate_a = passed_a / pairs;
        let rate_b = passed_b / pairs;
        let [low_a, high_a] = wilson(passed_a, pairs);
        let [low_b, high_b] = wilson(passed_b, pairs);

        let correlation = self.correlation();
        let below = combined_margin(rate_b - low_b, high_a - rate_a, correlation);
        let above = combined_margin(high_b - rate_b, rate_a - low_a, correlation);
        let value = rate_b - rate_a;
        Some(Estimate {
            value,
            interval: [value - below, value + above],
        })
    }

    /// The phi coefficient, with Newcombe's continuity correction.
    fn correlation(&self) -> f64 {
        let pairs = self.pairs() as f64;
        let [passed_a, passed_b] = self.passes();
        let margins = passed_a * (pairs - passed_a) * passed_b * (pairs - passed_b);
        if margins == 0.0 {
            return 0.0;
        }
        let agreeing = self.both as f64 * self.neither as f64;
        let disagreeing = self.only_a as f64 * self.only_b as f64;
        let mut excess = agreeing - disagreeing;
        if excess > 0.0 {
            excess = (excess - pairs / 2.0).max(0.0);
        }
        excess / margins.sqrt()
    }
}

/// The margin of a difference, from the margins of its two terms.
fn combined_margin(first: f64, second: f64, correlation: f64) -> f64 {
    let squared = first * first - 2.0 * correlation * first * second + second * second;
    squared.max(0.0).sqrt()
}

pub(crate) fn mcnemar(only_a: usize, only_b: usize) -> f64 {
    let minority = only_a.min(only_b);
    let one_tail = binomial(0.5, only_a + only_b).cdf(minority as u64);
    two_sided(one_tail)
}

/// The pooled difference, with the wider of Newcombe's interval and a leave-one-task-out t
/// interval.
pub fn clustered_difference(tasks: &[PairCounts]) -> Option<Estimate> {
    let all = PairCounts::pooled(tasks);
    let pooled = all.difference()?;
    let one_pair_a_task = all.pairs() == tasks.len();
    if one_pair_a_task {
        return Some(pooled);
    }
    let value = pooled.value;
    if tasks.len() < 2 {
        return Some(Estimate {
            value,
            interval: [-1.0, 1.0],
        });
    }
    let margin = margin_between_tasks(tasks, &all);
    let [low, high] = pooled.interval;
    Some(Estimate {
        value,
        interval: [
            low.min(value - margin).max(-1.0),
            high.max(value + margin).min(1.0),
        ],
    })
}

/// Half the width of the leave-one-task-out interval.
fn margin_between_tasks(tasks: &[PairCounts], all: &PairCounts) -> f64 {
    let leave_one_out: Vec<f64> = tasks
        .iter()
        .map(|task| (all.net_gain() - task.net_gain()) / (all.pairs() - task.pairs()) as f64)
        .collect();
    let margin = t_critical(0.05, tasks.len() - 1) * jackknife_error(&leave_one_out);
    if margin < 1e-9 {
        // When every task agrees the jackknife sees no spread, but a task of a kind not yet met is
        // still possible.
        let [_, share_unseen] = wilson(0.0, tasks.len() as f64);
        return share_unseen;
    }
    // The margin is not a number if one task has all the pairs.
    margin.max(0.0)
}

/// The exact two-sided test that swaps the arms of whole tasks. With one pair a task it is
/// McNemar's.
pub fn sign_flip_p(tasks: &[PairCounts]) -> f64 {
    let leads = tasks.iter().map(|task| task.net_gain() as isize);
    sign_flip_p_of(&Vec::from_iter(leads.filter(|&lead| lead != 0)))
}

/// From one side's passes less the other's, on each task where they differ.
pub(crate) fn sign_flip_p_of(leads: &[isize]) -> f64 {
    let for_one: isize = leads.iter().filter(|&&lead| lead > 0).sum();
    let for_other = for_one - leads.iter().sum::<isize>();

    // The chance of each total up to the lesser side's, if a coin gives each lead to a side.
    let mut chances = vec![0.0; for_one.min(for_other) as usize + 1];
    chances[0] = 1.0;
    let mut next = chances.clone();
    for lead in leads {
        let lead = lead.unsigned_abs().min(chances.len());
        for (next, without) in next.iter_mut().zip(&chances[..lead]) {
            *next = without / 2.0;
        }
        let both_ways = chances[lead..].iter().zip(&chances);
        for (next, (without, with)) in next[lead..].iter_mut().zip(both_ways) {
            *next = (without + with) / 2.0;
        }
        std::mem::swap(&mut chances, &mut next);
    }
    two_sided(chances.iter().sum())
}
