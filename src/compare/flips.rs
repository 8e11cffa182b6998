//! Two of our own runs side by side, and the pairs whose outcome differs.

use std::collections::BTreeMap;

use optotype_base::keywords;
use serde::Serialize;

use super::divergence::Divergence;
use super::scoresheet::{Amount, Entry, Results, repeat_name};
use crate::agent::rows::episodes::{Design, TrialRow};

/// Each task's stratum, by the task's id.
type Strata<'a> = BTreeMap<&'a str, &'a str>;

keywords! {
    /// One of the two runs.
    pub enum Side {
        A = "A",
        B = "B",
    }
}

#[derive(Debug, Serialize)]
pub struct Flip {
    pub task: String,
    pub passed_in: Side,
    /// The first step whose action, or the screen after it, differs. `None` if none does.
    pub step: Option<usize>,
    pub cause: String,
}

/// Each trial's last row, by a name that tells it from the others.
pub fn named<'a>(
    rows: &'a [TrialRow],
    arm: Option<&str>,
    with_arm: bool,
) -> BTreeMap<String, &'a TrialRow> {
    rows.iter()
        .filter(|row| arm.is_none_or(|arm| arm == row.arm))
        .map(|row| (name(row, with_arm), row))
        .collect()
}

fn name(row: &TrialRow, with_arm: bool) -> String {
    let mut name = repeat_name(&row.task, row.repeat as usize + 1);
    if with_arm {
        name += &format!(" [{}]", row.arm);
    }
    name
}

/// A trial that was lost to an error counts as skipped.
pub fn results(trials: &BTreeMap<String, &TrialRow>, design: &Design) -> Results {
    let strata: Strata<'_> = design
        .tasks
        .iter()
        .map(|task| (&*task.id, &*task.stratum))
        .collect();
    trials
        .iter()
        .map(|(name, row)| (name.clone(), entry(row, &strata)))
        .collect()
}

fn entry(row: &TrialRow, strata: &Strata<'_>) -> Entry {
    let trial = &row.trial;
    let recorded = [
        ("steps", trial.step_count()),
        ("seconds", Some(trial.seconds())),
        ("tokens", trial.tokens()),
    ];
    let known = |(name, amount): (_, Option<f64>)| Some((name, Amount::Known(amount?)));
    let amounts = recorded.into_iter().filter_map(known).collect();
    Entry {
        passed: (!trial.outcome.is_error()).then(|| trial.passed()),
        cluster: Some(row.task.clone()),
        stratum: strata.get(&*row.task).map(|&stratum| stratum.to_owned()),
        amounts,
    }
}

pub fn between(a: &BTreeMap<String, &TrialRow>, b: &BTreeMap<String, &TrialRow>) -> Vec<Flip> {
    a.iter()
        .filter_map(|(name, in_a)| flip(name, in_a, b.get(name)?))
        .collect()
}

fn flip(name: &str, in_a: &TrialRow, in_b: &TrialRow) -> Option<Flip> {
    let a = &in_a.trial;
    let b = &in_b.trial;
    if a.passed() == b.passed() || a.outcome.is_error() || b.outcome.is_error() {
        return None;
    }
    let Divergence { step, cause } = Divergence::of(a, b);
    Some(Flip {
        task: name.to_owned(),
        passed_in: if a.passed() { Side::A } else { Side::B },
        step,
        cause,
    })
}
