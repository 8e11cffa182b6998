//! The least change in an agent's score that the paired test finds four times in five.

use std::sync::LazyLock;

use optotype_base::seeded::Draws;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Discrete, Normal};

use super::{Repeats, Task};
use crate::distributions::{Z_95, binomial};
use crate::p_value::is_significant;
use crate::paired::sign_flip_p_of;

const ALPHA: f64 = 0.05;
const POWER: f64 = 0.8;
const HALVINGS: usize = 10;
const SIMULATIONS: usize = 2000;
/// The work grows with the square of the runs.
pub const MOST_RUNS: usize = 100;
/// Where more tasks than this are expected to lead, the power is not simulated.
const MOST_LEADS_EXPECTED: f64 = 30.0;
const MOST_LEADS_DRAWN: usize = 60;
/// With more, a simulated test is the normal approximation.
const MOST_LEADS_TESTED_EXACTLY: usize = 16;

/// Every simulation uses the same draws, so that the power moves smoothly with the change.
static DRAWS: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let mut draws = Draws::new(0, "detectable");
    let all = 0..SIMULATIONS * MOST_LEADS_DRAWN;
    all.map(|_| draws.between(0.0, 1.0)).collect()
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Drop,
    Gain,
}

/// Which results a change turns. With one run a side the two are the same.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// A share of the results, on any task.
    EveryTask,
    /// Every result, on a share of the tasks.
    WholeTasks,
}

/// A change in the score, as a share of all tasks.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Detectable {
    pub value: f64,
    /// From the interval of the noise. The upper end is `None` if no change may be enough.
    pub interval: [Option<f64>; 2],
}

impl Repeats<'_> {
    /// `None` if not even the greatest change is enough. `runs` is at most [`MOST_RUNS`].
    pub fn detectable(&self, change: Change, reach: Reach, runs: usize) -> Option<Detectable> {
        let passing = self.mean(Task::pass_rate);
        // A gain in passes is a drop in failures.
        let rate = match change {
            Change::Drop => passing,
            Change::Gain => 1.0 - passing,
        };
        let least_with = |disagreement| {
            let suite = Suite {
                tasks: self.tasks(),
                runs,
                agent: Agent::new(rate, disagreement),
            };
            suite.least_drop(reach)
        };
        let disagreement = self.disagreement();
        let value = least_with(disagreement.value)?;
        let ends = disagreement.interval.map(least_with);
        let known = || ends.into_iter().flatten();
        let high = (!ends.contains(&None)).then(|| known().fold(value, f64::max));
        Some(Detectable {
            value,
            interval: [Some(known().fold(value, f64::min)), high],
        })
    }
}

/// The simplest agent with a given score and noise. On a share of the tasks each run passes by
/// chance, at `rate`. Of the other tasks that same share always passes, and the rest never do.
struct Agent {
    rate: f64,
    by_chance: f64,
}

impl Agent {
    fn new(rate: f64, disagreement: f64) -> Self {
        // A score near 0 or 1 leaves room for little noise, so it gives way.
        let room = (1.0 - 2.0 * disagreement).max(0.0).sqrt() / 2.0;
        let rate = rate.clamp(0.5 - room, 0.5 + room);
        let most = 2.0 * rate * (1.0 - rate);
        let by_chance = (disagreement / most.max(f64::MIN_POSITIVE)).min(1.0);
        Self { rate, by_chance }
    }

    /// Each pass rate that a task may have, with the share of tasks that have it.
    fn kinds_of_task(&self) -> [(f64, f64); 3] {
        let steady = 1.0 - self.by_chance;
        [
            (self.rate, self.by_chance),
            (1.0, steady * self.rate),
            (0.0, steady * (1.0 - self.rate)),
        ]
    }
}

struct Suite {
    tasks: usize,
    runs: usize,
    agent: Agent,
}

/// A's passes less B's on one task, other than 0, and the chance of that.
struct Lead {
    size: isize,
    chance: f64,
}

impl Suite {
    fn least_drop(&self, reach: Reach) -> Option<f64> {
        let is_found = |lost| power(self.tasks, &self.leads(reach, lost)) >= POWER;
        if !is_found(1.0) {
            return None;
        }
        // No test finds a change of less than one result. The search is on a scale of ratios.
        let mut too_little = 1.0 / (self.tasks * self.runs) as f64;
        let mut enough = 1.0;
        for _ in 0..HALVINGS {
            let middle = (too_little * enough).sqrt();
            if is_found(middle) {
                enough = middle;
            } else {
                too_little = middle;
            }
        }
        Some(enough * self.agent.rate)
    }

    /// B loses the share `lost` of A's passes.
    fn leads(&self, reach: Reach, lost: f64) -> Vec<Lead> {
        let mut chances = vec![0.0; 2 * self.runs + 1];
        for (rate, share) in self.agent.kinds_of_task() {
            let rates_of_b = match reach {
                Reach::EveryTask => vec![(rate * (1.0 - lost), 1.0)],
                Reach::WholeTasks => vec![(0.0, lost), (rate, 1.0 - lost)],
            };
            let of_a = self.chances_of_passes(rate);
            for (rate_b, share_b) in rates_of_b {
                for (b, chance_b) in self.chances_of_passes(rate_b).iter().enumerate() {
                    for (a, chance_a) in of_a.iter().enumerate() {
                        chances[self.runs + a - b] += share * share_b * chance_a * chance_b;
                    }
                }
            }
        }
        let sizes = -(self.runs as isize)..;
        let leads = sizes.zip(chances).filter(|(size, _)| *size != 0);
        leads.map(|(size, chance)| Lead { size, chance }).collect()
    }

    fn chances_of_passes(&self, rate: f64) -> Vec<f64> {
        let passes = binomial(rate, self.runs);
        Vec::from_iter((0..=self.runs as u64).map(|count| passes.pmf(count)))
    }
}

/// The chance that the sign flip test finds A ahead.
fn power(tasks: usize, leads: &[Lead]) -> f64 {
    let moment = |order| {
        let terms = leads.iter();
        let terms = terms.map(|lead| lead.chance * (lead.size as f64).powi(order));
        tasks as f64 * terms.sum::<f64>()
    };
    let [count, total, squares] = [0, 1, 2].map(moment);
    if count <= MOST_LEADS_EXPECTED {
        return simulated_power(tasks, leads);
    }
    let variance = (squares - total * total / tasks as f64).max(f64::MIN_POSITIVE);
    Normal::standard().cdf((total - 1.0 - Z_95 * squares.sqrt()) / variance.sqrt())
}

/// Only the tasks that lead are drawn, since the others do not bear on the test.
fn simulated_power(tasks: usize, leads: &[Lead]) -> f64 {
    let up_to_size = running_totals(leads.iter().map(|lead| lead.chance));
    let leading = up_to_size[leads.len() - 1];
    let counts = binomial(leading, tasks);
    let up_to_count = running_totals((0..MOST_LEADS_DRAWN as u64).map(|count| counts.pmf(count)));
    let size_at = |draw: &f64| leads[up_to_size.partition_point(|&sum| sum < draw * leading)].size;
    let mut found = 0;
    let mut sizes = Vec::new();
    for (simulation, draws) in DRAWS.chunks(MOST_LEADS_DRAWN).enumerate() {
        let quantile = (simulation as f64 + 0.5) / SIMULATIONS as f64;
        let count = up_to_count.partition_point(|&sum| sum < quantile);
        sizes.clear();
        sizes.extend(draws[..count].iter().map(size_at));
        found += usize::from(finds_a_ahead(&sizes));
    }
    found as f64 / SIMULATIONS as f64
}

fn running_totals(chances: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, chance| {
        *sum += chance;
        Some(*sum)
    };
    chances.scan(0.0, add).collect()
}

fn finds_a_ahead(leads: &[isize]) -> bool {
    let total: isize = leads.iter().sum();
    if total <= 0 {
        return false;
    }
    if leads.len() <= MOST_LEADS_TESTED_EXACTLY {
        return is_significant(sign_flip_p_of(leads), ALPHA);
    }
    let squares: isize = leads.iter().map(|lead| lead * lead).sum();
    (total - 1) as f64 >= Z_95 * (squares as f64).sqrt()
}
