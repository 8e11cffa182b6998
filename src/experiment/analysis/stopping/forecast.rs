//! How often a plan that may stop early decides, and after how many pairs, by simulation.

use optotype_base::seeded::Draws;
use optotype_stats::{SequentialTest, Side};

use super::rule::{Look, StopRule};

/// The power is then right to about a point. Large plans get fewer runs, to answer in a second.
const MOST_RUNS: usize = 2000;
const FEWEST_RUNS: usize = 200;
const TASKS_IN_ALL_RUNS: usize = 200_000;

pub struct Forecast {
    pub power: f64,
    pub expected_pairs: f64,
}

impl Forecast {
    /// The arms pass independently at these rates, and the repeats of a task all come out alike.
    pub fn of(rule: &StopRule, rates: [f64; 2]) -> Self {
        let runs = (TASKS_IN_ALL_RUNS / rule.tasks).clamp(FEWEST_RUNS, MOST_RUNS);
        let mut draws = Draws::new(0, "forecast");
        let mut order = Vec::from_iter(0..rule.tasks);
        let [mut decided, mut tasks] = [0, 0];
        for _ in 0..runs {
            if rule.counts.iter().any(|it| it.condition.of_first.is_some()) {
                draws.shuffle(&mut order);
            }
            let mut passes = |rate| rule.repeats * usize::from(draws.between(0.0, 1.0) < rate);
            let results = order.iter().map(|&task| (task, rates.map(&mut passes)));
            let played = Played::of(rule, results);
            decided += usize::from(played.better.is_some());
            tasks += played.tasks;
        }
        Self {
            power: decided as f64 / runs as f64,
            expected_pairs: (tasks * rule.repeats) as f64 / runs as f64,
        }
    }
}

/// A run with no errors, up to its stop.
pub struct Played {
    pub tasks: usize,
    pub better: Option<Side>,
}

impl Played {
    /// Each result is a task's place in the plan, and A's and B's passes in it. Nothing is known of
    /// any other arm, so a count of its passes is never settled.
    pub fn of(rule: &StopRule, results: impl Iterator<Item = (usize, [usize; 2])>) -> Self {
        let mut test = SequentialTest::new(rule.tasks, rule.repeats);
        let mut passes = Vec::from_iter(rule.counts.iter().map(|count| [0, count.planned]));
        let mut tasks = 0;
        for (place, passed @ [a, b]) in results {
            tasks += 1;
            test.add((b as f64 - a as f64) / rule.repeats as f64);
            for (count, [fewest, most]) in rule.counts.iter().zip(&mut passes) {
                if let Some(side) = count.side
                    && place * rule.repeats < count.planned
                {
                    *fewest += passed[side as usize];
                    *most -= rule.repeats - passed[side as usize];
                }
            }
            let look = Look {
                tests: std::slice::from_ref(&test),
                passes: &passes,
            };
            if rule.is_met(&look) {
                break;
            }
        }
        let mut sides = [Side::A, Side::B].into_iter();
        Self {
            tasks,
            better: sides.find(|&side| rule.shows(&test, side)),
        }
    }
}
