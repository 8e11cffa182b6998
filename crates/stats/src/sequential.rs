//! A paired test, and an interval, that hold whenever one stops.
//!
//! Each task gives a difference from -1 to 1: B's share of passes less A's. A gambler stakes part of
//! their wealth on each being positive. If the arms are alike the bets are fair, and by Ville's
//! inequality the wealth ever reaches `1 / alpha` with a chance of at most `alpha`.
//!
//! Stored runs are judged again with these constants, so they must not change.

use crate::estimate::Estimate;
use crate::p_value::{is_significant, two_sided};
use crate::summary::mean;

/// The wealth is split evenly among this many gamblers, who each keep to one stake.
const STAKES: usize = 20;
/// The least stake is this over the root of the planned tasks. A smaller one could not win in time.
const LEAST_STAKE: f64 = 3.0;
const MOST_FOR_THE_LEAST_STAKE: f64 = 0.9;
/// With fewer tasks than this for each repeat, differences are magnified.
const TASKS_FOR_EACH_REPEAT: f64 = 16.0;
/// Standard errors by which the remaining tasks may do better than those so far: one time in 100.
const HOPE: f64 = 2.33;
/// The interval is 95%.
const MISSES: f64 = 0.05;

/// The arm that is ahead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    A,
    B,
}

impl Side {
    pub fn other(self) -> Self {
        match self {
            Self::A => Self::B,
            Self::B => Self::A,
        }
    }

    fn sign(self) -> f64 {
        match self {
            Self::A => -1.0,
            Self::B => 1.0,
        }
    }
}

/// The evidence from the tasks so far. Their order makes no difference to it.
#[derive(Clone, Debug)]
pub struct SequentialTest {
    planned: usize,
    stakes: [f64; STAKES],
    magnification: f64,
    /// For each side, and each stake.
    log_wealth: [[f64; STAKES]; 2],
    seen: usize,
    lead: f64,
    /// Of the magnified differences.
    sum: f64,
    sum_of_squares: f64,
}

impl SequentialTest {
    /// Before the first of so many tasks.
    pub fn new(tasks: usize, repeats: usize) -> Self {
        let least = (LEAST_STAKE / (tasks as f64).sqrt()).min(MOST_FOR_THE_LEAST_STAKE);
        let step = (1.0 - least) / STAKES as f64;
        // Repeats make differences small and steady, and a few small ones cannot multiply any wealth
        // enough. Magnified and cut off at 1, they are still fair if a task's arms could be swapped.
        let scarcity = (TASKS_FOR_EACH_REPEAT / tasks as f64).min(1.0);
        Self {
            planned: tasks,
            stakes: std::array::from_fn(|index| least + step * (index as f64 + 0.5)),
            magnification: (scarcity * repeats as f64).sqrt().max(1.0),
            log_wealth: [[0.0; STAKES]; 2],
            seen: 0,
            lead: 0.0,
            sum: 0.0,
            sum_of_squares: 0.0,
        }
    }

    pub fn add(&mut self, difference: f64) {
        let magnified = (difference * self.magnification).clamp(-1.0, 1.0);
        for side in [Side::A, Side::B] {
            for (wealth, stake) in self.log_wealth[side as usize].iter_mut().zip(self.stakes) {
                *wealth += (stake * side.sign() * magnified).ln_1p();
            }
        }
        self.seen += 1;
        self.lead += difference;
        self.sum += magnified;
        self.sum_of_squares += magnified * magnified;
    }

    pub fn after(&self, differences: &[f64]) -> Self {
        let mut test = self.clone();
        differences.iter().for_each(|&each| test.add(each));
        test
    }

    /// The two-sided p-value, or 1 if this side is not ahead.
    pub fn p(&self, side: Side) -> f64 {
        if side.sign() * self.lead <= 0.0 {
            return 1.0;
        }
        self.p_after_wins(side, 0.0)
    }

    /// Whether this side would fall short even if the remaining tasks went as well for it as can
    /// be hoped, and it lost none of them.
    pub fn is_hopeless(&self, side: Side, alpha: f64) -> bool {
        let seen = self.seen.max(1) as f64;
        let left = self.planned.saturating_sub(self.seen) as f64;
        // A win and a loss are added, since tasks that have all tied still leave room for either.
        let mean = side.sign() * self.sum / (seen + 2.0);
        let variance = (self.sum_of_squares + 2.0) / (seen + 2.0) - mean * mean;
        let error = (variance * (left + left * left / seen)).sqrt();
        let wins = (left * mean + HOPE * error).clamp(0.0, left);
        !is_significant(self.p_after_wins(side, wins), alpha)
    }

    fn p_after_wins(&self, side: Side, wins: f64) -> f64 {
        let gamblers = self.log_wealth[side as usize].iter().zip(self.stakes);
        let wealth = gamblers.map(|(wealth, stake)| (wealth + wins * stake.ln_1p()).exp());
        two_sided(STAKES as f64 / wealth.sum::<f64>())
    }

    /// The mean of these differences, with every mean that the same bets have not ruled out.
    pub fn estimate(&self, differences: &[f64]) -> Option<Estimate> {
        let value = mean(differences.iter().copied())?;
        let end = |side: Side| {
            let leads = Vec::from_iter(differences.iter().map(|each| side.sign() * each));
            side.sign() * self.least_mean(&leads, side.sign() * value)
        };
        Some(Estimate {
            value,
            interval: [end(Side::B), end(Side::A)],
        })
    }

    /// By bisection, since the wealth falls as the mean that is bet against rises.
    fn least_mean(&self, differences: &[f64], observed: f64) -> f64 {
        let [mut ruled_out, mut possible] = [-1.0, observed];
        while possible - ruled_out > 1e-9 {
            let mean = f64::midpoint(ruled_out, possible);
            let wealth = self.stakes.map(|stake| {
                let gains = differences.iter().map(|each| (each - mean) / (1.0 + mean));
                gains.map(|gain| (stake * gain).ln_1p()).sum::<f64>().exp()
            });
            if two_sided(STAKES as f64 / wealth.iter().sum::<f64>()) <= MISSES {
                ruled_out = mean;
            } else {
                possible = mean;
            }
        }
        ruled_out
    }
}
