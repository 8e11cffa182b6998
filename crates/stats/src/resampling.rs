//! The bootstrap and the jackknife, over whole clusters.

use std::cell::RefCell;

use optotype_base::seeded::Draws;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::distributions::t_critical;
use crate::estimate::Estimate;
use crate::summary::{mean, quantile};

const RESAMPLES: usize = 4000;
pub const FEWEST_TO_RESAMPLE: usize = 5;
/// With more tasks the jackknife stands in for the bootstrap. The two then all but agree, and it
/// takes one pass over the tasks where the bootstrap takes thousands.
pub const MOST_TO_RESAMPLE: usize = 1500;

/// What one task, or several together, add up to.
pub trait Total: Copy + Default {
    fn plus(self, other: Self) -> Self;
    fn less(self, other: Self) -> Self;
}

#[derive(Clone, Copy, Default)]
struct Sum {
    amount: f64,
    count: usize,
}

impl Sum {
    fn of(values: &[f64]) -> Self {
        Self {
            amount: values.iter().sum(),
            count: values.len(),
        }
    }

    fn mean(self) -> Option<f64> {
        (self.count > 0).then(|| self.amount / self.count as f64)
    }
}

impl Total for Sum {
    fn plus(self, other: Self) -> Self {
        Self {
            amount: self.amount + other.amount,
            count: self.count + other.count,
        }
    }

    fn less(self, other: Self) -> Self {
        Self {
            amount: self.amount - other.amount,
            count: self.count - other.count,
        }
    }
}

/// The mean of paired differences, with an interval over whole tasks. `None` with too few.
pub fn estimate_mean(tasks: &[impl AsRef<[f64]>], seed: u64) -> Option<Estimate> {
    if tasks.len() > MOST_TO_RESAMPLE {
        return jackknife_mean(tasks);
    }
    bootstrap(tasks.len(), seed, |picked| {
        mean(
            picked
                .iter()
                .flat_map(|&task| tasks[task as usize].as_ref())
                .copied(),
        )
    })
}

/// The mean of paired differences, with a leave-one-task-out t interval. `None` with too few.
pub fn jackknife_mean(tasks: &[impl AsRef<[f64]>]) -> Option<Estimate> {
    let sums: Vec<Sum> = tasks
        .iter()
        .map(|values| Sum::of(values.as_ref()))
        .collect();
    jackknife(&sums, Sum::mean)
}

/// A statistic of the tasks' total, with an interval over whole tasks. `None` with too few.
pub fn estimate_from_totals<T: Total>(
    tasks: &[T],
    seed: u64,
    statistic: impl Fn(T) -> Option<f64>,
) -> Option<Estimate> {
    if tasks.len() > MOST_TO_RESAMPLE {
        return jackknife(tasks, statistic);
    }
    bootstrap(tasks.len(), seed, |picked| {
        let picked = picked.iter().map(|&task| tasks[task as usize]);
        statistic(picked.fold(T::default(), T::plus))
    })
}

fn jackknife<T: Total>(tasks: &[T], statistic: impl Fn(T) -> Option<f64>) -> Option<Estimate> {
    if tasks.len() < FEWEST_TO_RESAMPLE {
        return None;
    }
    let all = tasks.iter().copied().fold(T::default(), T::plus);
    let value = statistic(all)?;
    let leave_one_out: Option<Vec<f64>> = tasks
        .iter()
        .map(|&task| statistic(all.less(task)))
        .collect();
    let margin = t_critical(0.05, tasks.len() - 1) * jackknife_error(&leave_one_out?);
    Some(Estimate {
        value,
        interval: [value - margin, value + margin],
    })
}

/// The tasks of every resample, one resample after another.
#[derive(Default)]
struct Picks {
    tasks: usize,
    seed: u64,
    picked: Vec<u16>,
}

thread_local! {
    /// A verdict resamples the same tasks for every arm and endpoint, and drawing is half the work.
    static LATEST_PICKS: RefCell<Picks> = RefCell::default();
}

impl Picks {
    fn draw(&mut self, tasks: usize, seed: u64) {
        if (self.tasks, self.seed) == (tasks, seed) {
            return;
        }
        (self.tasks, self.seed) = (tasks, seed);
        let mut draws = Draws::new(seed, "bootstrap");
        self.picked.resize(RESAMPLES * tasks, 0);
        self.picked.fill_with(|| draws.below(tasks) as u16);
    }
}

/// A statistic of the tasks that it is given by number, with a percentile interval from resampling
/// whole tasks. `None` with too few.
fn bootstrap(
    tasks: usize,
    seed: u64,
    statistic: impl Fn(&[u16]) -> Option<f64>,
) -> Option<Estimate> {
    if tasks < FEWEST_TO_RESAMPLE {
        return None;
    }
    let count = u16::try_from(tasks).expect("more tasks are for the jackknife");
    let value = statistic(&Vec::from_iter(0..count))?;

    let mut resampled = LATEST_PICKS.with_borrow_mut(|picks| {
        picks.draw(tasks, seed);
        Vec::from_iter(picks.picked.chunks(tasks).filter_map(statistic))
    });
    // Each quantile sorts its own copy, which is quick once they are in order.
    resampled.sort_unstable_by(f64::total_cmp);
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
