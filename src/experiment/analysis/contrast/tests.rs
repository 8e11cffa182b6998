use std::ops::RangeInclusive;

use optotype_base::seeded::Draws;
use optotype_stats::Estimate;
use rayon::prelude::*;

use super::*;
use crate::agent::endpoints::Endpoint;
use crate::agent::endpoints::Measured;

#[test]
fn one_event_gives_no_interval_however_many_tasks_had_none() {
    let mut by_task = Vec::new();
    for task in 0..100 {
        let same = Measured::counted(0, usize::from(task == 0));
        by_task.push(vec![BothArms { a: same, b: same }]);
    }
    let amounts = PairedAmounts::new(Endpoint::Converted, by_task, 1);
    assert_eq!(amounts.difference(), None);
}

#[test]
fn a_large_samples_relative_change_has_the_delta_methods_interval() {
    let tasks = 4000;
    let pair = |task: usize| BothArms {
        a: Measured::counted(4, 10),
        b: Measured::counted(1 + 2 * (task % 2), 10),
    };
    let by_task = (0..tasks).map(|task| vec![pair(task)]).collect();
    let amounts = PairedAmounts::new(Endpoint::Repeats, by_task, 1);
    // A is always 4, and B is 2 with a standard deviation of 1.
    let margin = 1.96 / 4.0 / (tasks as f64).sqrt();
    let [low, high] = amounts.relative().unwrap().interval;
    assert!((low - (-0.5 - margin)).abs() < 1e-4, "{low}");
    assert!((high - (-0.5 + margin)).abs() < 1e-4, "{high}");
}

#[test]
fn no_test_calls_a_difference_in_more_than_4_of_20_a_a_experiments() {
    // At a true rate of 5%, more than 4 of 20 comes up about 3 times in 1,000.
    assert_differences_called(20, 0..=4);
}

#[test]
#[ignore = "a large simulation, run by .ci/acceptance"]
fn acceptance_no_test_calls_a_difference_in_more_than_66_of_1000_a_a_experiments() {
    assert_differences_called(1000, 10..=66);
}

fn assert_differences_called(experiments: u64, allowed: RangeInclusive<usize>) {
    for design in [
        Design::new(Endpoint::Passed, 100, 1),
        Design::new(Endpoint::Passed, 26, 5),
        Design::new(Endpoint::Tokens, 26, 2),
        Design::new(Endpoint::Repeats, 52, 1),
    ] {
        let by_test = design.count(experiments, |run| run.test().p <= 0.05);
        let by_difference = design.count(experiments, |run| leaves_out_zero(run.difference()));
        let by_relative = design.count(experiments, |run| leaves_out_zero(run.relative()));
        let counts = format!(
            "{design:?}: test {by_test}, difference {by_difference}, relative {by_relative}"
        );
        println!("{counts}");
        assert!(allowed.contains(&by_test), "{counts}");
        assert!(allowed.contains(&by_difference), "{counts}");
        assert!(allowed.contains(&by_relative), "{counts}");
    }
}

fn leaves_out_zero(estimate: Option<Estimate>) -> bool {
    estimate.is_some_and(|found| found.interval[0] > 0.0 || found.interval[1] < 0.0)
}

#[derive(Debug)]
struct Design {
    endpoint: Endpoint,
    tasks: usize,
    repeats: usize,
}

impl Design {
    fn new(endpoint: Endpoint, tasks: usize, repeats: usize) -> Self {
        Self {
            endpoint,
            tasks,
            repeats,
        }
    }

    /// The simulated experiments in which `calls` finds a difference.
    fn count(&self, experiments: u64, calls: fn(&PairedAmounts) -> bool) -> usize {
        (0..experiments)
            .into_par_iter()
            .filter(|&seed| calls(&self.simulated(seed)))
            .count()
    }

    fn simulated(&self, seed: u64) -> PairedAmounts {
        let mut draws = Draws::new(seed, "a/a");
        let by_task = (0..self.tasks).map(|_| self.task(&mut draws)).collect();
        PairedAmounts::new(self.endpoint, by_task, seed)
    }

    /// Both arms draw from one process. Tasks differ in difficulty, and by chance each suits one
    /// arm, which a test that took repeats as independent would mistake for a difference.
    fn task(&self, draws: &mut Draws) -> Vec<BothArms> {
        let difficulty = draws.normal();
        let suits_a = 0.7 * draws.normal();
        let suits_b = 0.7 * draws.normal();
        (0..self.repeats)
            .map(|_| BothArms {
                a: self.trial(difficulty, suits_a, draws),
                b: self.trial(difficulty, suits_b, draws),
            })
            .collect()
    }

    fn trial(&self, difficulty: f64, suits: f64, draws: &mut Draws) -> Measured {
        let luck = draws.normal();
        match self.endpoint {
            Endpoint::Passed => Measured::yes_or_no(luck + suits > difficulty),
            Endpoint::Tokens => {
                Measured::per_trial((8.0 + 0.5 * (difficulty + suits + luck)).exp())
            }
            _ => {
                let loops = luck + suits + difficulty > 1.0;
                let repeats = if loops { 1 + draws.below(12) } else { 0 };
                Measured::counted(repeats, repeats + 3 + draws.below(6))
            }
        }
    }
}
