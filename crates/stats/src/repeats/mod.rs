//! How far one agent's results move between runs of the same tasks.

mod detectable;
#[cfg(test)]
mod tests;

use statrs::distribution::{ChiSquared, ContinuousCDF};

pub use self::detectable::{Change, Detectable, MOST_RUNS, Reach};
use crate::distributions::Z_95;
use crate::estimate::Estimate;
use crate::rate::{Rate, wilson};

/// A task's results, each with the number of its run, from 0.
pub type TaskResults = Vec<(usize, bool)>;

/// The tasks that have two results or more.
pub struct Repeats<'a>(Vec<Task<'a>>);

struct Task<'a> {
    results: &'a [(usize, bool)],
    passes: usize,
}

impl Task<'_> {
    fn pass_rate(&self) -> f64 {
        self.passes as f64 / self.results.len() as f64
    }

    /// The share of the pairs of its results that disagree.
    fn disagreement(&self) -> f64 {
        let results = self.results.len() as f64;
        let passes = self.passes as f64;
        2.0 * passes * (results - passes) / (results * (results - 1.0))
    }
}

/// How far whole runs lie apart.
pub struct BetweenRuns {
    /// Of Cochran's Q: that no run is better than another.
    pub p: f64,
    /// As [`Repeats::chance_gap`], but from the spread of the runs' scores.
    pub gap: Estimate,
}

/// A run's passes, against those that its tasks' pass rates predict.
#[derive(Clone, Copy, Default)]
struct Run {
    tasks: f64,
    excess: f64,
    variance: f64,
}

impl<'a> Repeats<'a> {
    /// `None` if no task is repeated.
    pub fn of(tasks: impl IntoIterator<Item = &'a TaskResults>) -> Option<Self> {
        let repeated = tasks.into_iter().filter(|results| results.len() > 1);
        let tasks = Vec::from_iter(repeated.map(|results| Task {
            results,
            passes: results.iter().filter(|(_, passed)| *passed).count(),
        }));
        (!tasks.is_empty()).then_some(Self(tasks))
    }

    pub fn tasks(&self) -> usize {
        self.0.len()
    }

    pub fn results(&self) -> usize {
        self.0.iter().map(|task| task.results.len()).sum()
    }

    /// How many results the median task has.
    pub fn usual_runs(&self) -> usize {
        let mut counts = Vec::from_iter(self.0.iter().map(|task| task.results.len()));
        *counts.select_nth_unstable((self.tasks() - 1) / 2).1
    }

    pub fn never_passed(&self) -> usize {
        self.0.iter().filter(|task| task.passes == 0).count()
    }

    /// The tasks that both passed and failed.
    pub fn flips(&self) -> Rate {
        let has_flipped = |task: &Task<'_>| usize::from(task.disagreement() > 0.0);
        Rate::clustered(self.0.iter().map(|task| (has_flipped(task), 1)))
    }

    fn mean(&self, of: impl Fn(&Task<'a>) -> f64) -> f64 {
        self.0.iter().map(of).sum::<f64>() / self.tasks() as f64
    }

    /// The share of these tasks on which two runs disagree.
    ///
    /// All the pairs of n results vary no more than n / 2 separate pairs do (Hoeffding, 1948), so
    /// the interval is Wilson's for that many.
    pub fn disagreement(&self) -> Estimate {
        let value = self.mean(Task::disagreement);
        let pairs = self.tasks() as f64 / self.mean(|task| 1.0 / (task.results.len() / 2) as f64);
        let [low, high] = wilson(value * pairs, pairs);
        Estimate {
            value,
            interval: [low.min(value), high.max(value)],
        }
    }

    /// The gap that two runs' scores stay within 95% of the time, if tasks flip independently.
    pub fn chance_gap(&self) -> Estimate {
        let gap = |disagreement: f64| (Z_95 * (disagreement / self.tasks() as f64).sqrt()).min(1.0);
        let Estimate { value, interval } = self.disagreement();
        Estimate {
            value: gap(value),
            interval: interval.map(gap),
        }
    }

    /// `None` if no task flips.
    pub fn between_runs(&self) -> Option<BetweenRuns> {
        let mut runs = self.runs();
        runs.retain(|run| run.variance > 0.0);
        let count = runs.len() as f64;
        let degrees = count - 1.0;
        let chi_squared = ChiSquared::new(degrees).ok()?;
        let squares = runs.iter().map(|run| run.excess.powi(2) / run.variance);
        let q = squares.sum::<f64>() * degrees / count;
        // Each run is weighed by its tasks, so that one which broke off early counts for little.
        let scatter: f64 = runs.iter().map(|run| run.excess.powi(2) / run.tasks).sum();
        let scatter = scatter * count / runs.iter().map(|run| run.tasks).sum::<f64>();
        let gap = |divisor: f64| (Z_95 * (2.0 * scatter / divisor).sqrt()).min(1.0);
        Some(BetweenRuns {
            p: chi_squared.sf(q),
            gap: Estimate {
                value: gap(degrees),
                interval: [0.975, 0.025].map(|tail| gap(chi_squared.inverse_cdf(tail))),
            },
        })
    }

    fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        for task in &self.0 {
            let rate = task.pass_rate();
            for &(run, passed) in task.results {
                runs.resize(runs.len().max(run + 1), Run::default());
                runs[run].tasks += 1.0;
                runs[run].excess += f64::from(passed) - rate;
                runs[run].variance += rate * (1.0 - rate);
            }
        }
        runs
    }
}
