//! What other harnesses' results and logs hold.

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::keywords;
use serde::Serialize;

/// What else a row may report, and the columns that it may be in.
pub const AMOUNTS: [(&str, &[&str]); 3] = [
    ("steps", &["steps", "turns"]),
    ("tokens", &["tokens", "totaltokens"]),
    ("seconds", &["seconds"]),
];

/// Every repeat of every task, by its [`repeat_name`].
pub type Results = BTreeMap<String, Entry>;

/// `repeat` counts from 1.
pub fn repeat_name(task: &str, repeat: usize) -> String {
    match repeat {
        1 => task.to_owned(),
        _ => format!("{task} #{repeat}"),
    }
}

/// One side of a comparison, and how many of its rows are no part of it.
#[derive(Debug, Default)]
pub struct Scoresheet {
    pub results: Results,
    /// Rows that a later row with the same id replaced.
    pub superseded: usize,
    /// Those of `results` that replaced another result, and so may be a lucky retry.
    pub overruled: BTreeSet<String>,
    /// Rows that do not name the model or arm that was chosen.
    pub other_models: usize,
    /// The model, arm or column that it is of, if it names one.
    pub agent: Option<String>,
    /// `None` for plain rows and our own runs.
    pub harness: Option<HarnessReading>,
    /// A hash of each task's right answer, where ids may be no more than places in a list.
    pub targets: BTreeMap<String, u32>,
}

keywords! {
    pub enum Harness {
        Inspect = "inspect",
        OsWorld = "osworld",
        Promptfoo = "promptfoo",
        ScreenSpotPro = "screenspot-pro",
    }
}

/// How a harness's log was read. The counts are of all its attempts, paired or not.
#[derive(Clone, Debug, Serialize)]
pub struct HarnessReading {
    pub name: Harness,
    /// Which model, column or scorer was taken, in words.
    pub part: String,
    pub passed: usize,
    pub failed: usize,
    /// Attempts that the harness, its model's API or its grader broke off.
    pub errors: Vec<String>,
    pub unscored: Vec<String>,
    /// Scores between 0 and 1, which are among the passed and failed.
    pub partial: usize,
    /// The least score that passed. `None` if the harness gave its own verdicts.
    pub pass_at: Option<f64>,
    pub cautions: Vec<String>,
}

#[derive(Debug)]
pub struct Entry {
    /// `None` if it was skipped, or lost to an error.
    pub passed: Option<bool>,
    /// From 1.
    pub repeat: usize,
    /// Rows of one task, which are not independent, share it.
    pub cluster: Option<String>,
    pub stratum: Option<String>,
    /// By name. A map would take several times the memory, in each of many rows.
    pub amounts: Vec<(&'static str, Amount)>,
}

impl Entry {
    /// `None` if the amount is not given, or cannot be read.
    pub fn amount(&self, wanted: &str) -> Option<f64> {
        match self.amounts.iter().find(|(name, _)| *name == wanted)? {
            (_, Amount::Known(value)) => Some(*value),
            (_, Amount::Unreadable(_)) => None,
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Amount {
    Known(f64),
    Unreadable(String),
}
