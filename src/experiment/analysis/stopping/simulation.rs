//! What stopping early costs and saves, on simulated tasks.

use std::ops::Range;

use optotype_base::seeded::Draws;
use optotype_stats::{PairCounts, SequentialTest, is_significant, sign_flip_p};

use super::forecast::{Forecast, Played};
use super::rule::StopRule;
use crate::simulation::many_seeds;

#[derive(Clone, Copy, Debug)]
struct World {
    tasks: usize,
    repeats: usize,
    rates: [f64; 2],
    kind: Tasks,
}

#[derive(Clone, Copy, Debug)]
enum Tasks {
    Alike,
    /// Half are as easy as the rates leave room for in both arms, and half as much harder.
    Unequal,
    /// The repeats of a task in one arm all come out the same.
    Clustered,
    /// B is better on exactly half of them and worse on the rest, by 40 points.
    Crossed,
}

/// Each is a share of the runs, or of the trials.
#[derive(Debug, Default)]
struct Figures {
    decided: f64,
    decided_with_no_stop: f64,
    trials: f64,
    covered: f64,
}

impl World {
    fn of(tasks: usize, repeats: usize, rates: [f64; 2], kind: Tasks) -> Self {
        Self {
            tasks,
            repeats,
            rates,
            kind,
        }
    }

    /// A's and B's passes in each task, in a random order.
    fn results(&self, draws: &mut Draws) -> Vec<[usize; 2]> {
        let [a, b] = self.rates;
        let room = a.min(b).min(1.0 - a.max(b));
        let mut results = Vec::from_iter((0..self.tasks).map(|task| {
            let sign = if task % 2 == 0 { 1.0 } else { -1.0 };
            let rates = match self.kind {
                Tasks::Alike => self.rates,
                Tasks::Unequal => self.rates.map(|rate| rate + 0.8 * sign * room),
                Tasks::Clustered => self.rates.map(|it| f64::from(draws.between(0.0, 1.0) < it)),
                Tasks::Crossed => [a - 0.2 * sign, b + 0.2 * sign],
            };
            rates.map(|rate| {
                let passes = (0..self.repeats).filter(|_| draws.between(0.0, 1.0) < rate);
                passes.count()
            })
        }));
        draws.shuffle(&mut results);
        results
    }

    fn figures(&self, seeds: Range<u64>) -> Figures {
        let mut rule = StopRule::of_one_test(self.tasks, 0.05);
        rule.repeats = self.repeats;
        let share = 1.0 / seeds.clone().count() as f64;
        let mut figures = Figures::default();
        for seed in seeds {
            let results = self.results(&mut Draws::new(seed, &format!("{self:?}")));
            let played = Played::of(&rule, results.iter().copied().enumerate());
            let gap = |&[a, b]: &[usize; 2]| (b as f64 - a as f64) / self.repeats as f64;
            let gaps = Vec::from_iter(results[..played.tasks].iter().map(gap));
            let estimate = SequentialTest::new(self.tasks, self.repeats).estimate(&gaps);
            let [low, high] = estimate.unwrap().interval;
            let counts = Vec::from_iter(results.iter().map(|&[only_a, only_b]| PairCounts {
                only_a,
                only_b,
                ..PairCounts::default()
            }));
            let truth = self.rates[1] - self.rates[0];
            let fixed = is_significant(sign_flip_p(&counts), 0.05);
            figures.decided += share * f64::from(played.better.is_some());
            figures.decided_with_no_stop += share * f64::from(fixed);
            figures.trials += share * played.tasks as f64 / self.tasks as f64;
            figures.covered += share * f64::from((low..=high).contains(&truth));
        }
        println!("{self:?}: {figures:.3?}");
        figures
    }
}

fn assert_saves_trials_and_keeps_its_power(seeds: Range<u64>) {
    let figures = World::of(100, 1, [0.5, 0.8], Tasks::Alike).figures(seeds);
    assert!(figures.trials <= 0.6);
    assert!(figures.decided >= figures.decided_with_no_stop - 0.1);
    assert!(figures.covered >= 0.95);
}

fn assert_seldom_errs(world: World, seeds: Range<u64>) {
    let figures = world.figures(seeds);
    assert!(figures.decided <= 0.05);
    assert!(figures.covered >= 0.95);
    assert!(figures.trials <= 0.7);
}

#[test]
fn a_large_difference_is_found_in_well_under_all_the_trials() {
    assert_saves_trials_and_keeps_its_power(0..500);
}

#[test]
fn arms_that_are_alike_are_seldom_called_different_however_repeats_cluster() {
    assert_seldom_errs(World::of(30, 4, [0.5; 2], Tasks::Clustered), 0..4000);
}

#[test]
fn a_few_tasks_with_many_repeats_still_show_a_regression() {
    let figures = World::of(10, 5, [0.9, 0.5], Tasks::Alike).figures(0..500);
    assert!(figures.decided >= 0.8);
}

#[test]
fn the_forecast_for_six_tasks_is_the_chance_of_six_straight_wins() {
    let forecast = Forecast::of(&StopRule::of_one_test(6, 0.05), [0.0, 0.9]);
    // The run goes on for as long as B wins. Each tolerance is three standard errors.
    let expected_pairs = (1.0 - 0.9_f64.powi(6)) / 0.1;
    assert!((forecast.power - 0.9_f64.powi(6)).abs() < 0.035);
    assert!((forecast.expected_pairs - expected_pairs).abs() < 0.12);
}

#[test]
#[ignore = "a large simulation"]
fn acceptance_of_stopping_early() {
    let seeds = many_seeds(10_000);
    assert_saves_trials_and_keeps_its_power(seeds.clone());
    for (tasks, repeats) in [(10, 5), (30, 1), (30, 3), (100, 1), (100, 3)] {
        let mut worlds = Vec::from([0.2, 0.5, 0.9].map(|rate| (rate, Tasks::Alike)));
        worlds.extend([Tasks::Unequal, Tasks::Clustered, Tasks::Crossed].map(|it| (0.5, it)));
        for (rate, kind) in worlds {
            assert_seldom_errs(World::of(tasks, repeats, [rate; 2], kind), seeds.clone());
        }
    }
    for (tasks, repeats, rates, kind) in [
        (100, 1, [0.5, 0.8], Tasks::Unequal),
        (100, 1, [0.5, 0.65], Tasks::Alike),
        (30, 1, [0.3, 0.8], Tasks::Alike),
        (30, 1, [0.5, 0.8], Tasks::Alike),
        (20, 3, [0.5, 0.8], Tasks::Alike),
        (10, 5, [0.9, 0.5], Tasks::Alike),
    ] {
        let figures = World::of(tasks, repeats, rates, kind).figures(seeds.clone());
        assert!(figures.covered >= 0.95);
    }
}
