//! The pairs that passed in one arm and failed in another with which the plan compares it.

use std::collections::HashMap;

use serde::Serialize;

use crate::agent::divergence::Divergence;
use crate::agent::rows::episodes::{Episodes, Slot, TrialRow};
use crate::experiment::plan::Plan;
use crate::experiment::plan::condition::Form;
use crate::experiment::registration::Frozen;

#[derive(Serialize)]
pub struct Flip {
    pub task: String,
    /// From 0.
    pub repeat: usize,
    pub arms: [String; 2],
    pub passed_in: String,
    #[serde(flatten)]
    pub divergence: Divergence,
    /// The places of the two trials among the run's rows.
    #[serde(skip)]
    pub rows: [usize; 2],
}

/// Those of the primary arms come first.
pub fn flips(frozen: &Frozen, episodes: &Episodes) -> Vec<Flip> {
    let plan = &frozen.plan;
    let settled = episodes.all_settled(plan.incomplete_pairs.retries());
    let is_result = |row: &TrialRow| {
        let counts = settled
            .get(&row.slot())
            .is_some_and(|&it| std::ptr::eq(it, row));
        counts && !row.trial.outcome.is_error()
    };
    let results = episodes
        .rows
        .iter()
        .zip(0..)
        .filter(|(row, _)| is_result(row));
    let places = HashMap::<_, usize>::from_iter(results.map(|(row, place)| (row.slot(), place)));
    let compared = compared_arms(plan);
    let mut flips = Vec::new();
    for arms in &compared {
        for task in frozen.tasks.iter().map(|task| &*task.id) {
            for repeat in 0..plan.repeats {
                let rows = arms
                    .each_ref()
                    .map(|arm| places.get(&Slot { task, repeat, arm }));
                if let [Some(&a), Some(&b)] = rows {
                    flips.extend(Flip::between([a, b], &episodes.rows));
                }
            }
        }
    }
    flips
}

impl Flip {
    fn between(rows: [usize; 2], all: &[TrialRow]) -> Option<Self> {
        let [a, b] = rows.map(|place| &all[place]);
        (a.trial.passed() != b.trial.passed()).then(|| Self {
            task: a.task.clone(),
            repeat: a.repeat,
            arms: [a.arm.clone(), b.arm.clone()],
            passed_in: if a.trial.passed() { a } else { b }.arm.clone(),
            divergence: Divergence::of([&a.trial, &b.trial], [&a.arm, &b.arm]),
            rows,
        })
    }

    pub fn failed_in(&self) -> &str {
        &self.arms[usize::from(self.arms[0] == self.passed_in)]
    }
}

fn compared_arms(plan: &Plan) -> Vec<[String; 2]> {
    let mut pairs = vec![plan.primary.arms.clone()];
    for form in plan.forms() {
        if let Form::Better(test) | Form::BetterBy(test, _) | Form::Same(test, _) = form
            && !(pairs.iter()).any(|known| known.iter().all(|arm| test.arms.contains(arm)))
        {
            pairs.push(test.arms);
        }
    }
    pairs
}
