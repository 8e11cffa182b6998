//! What other harnesses' results and logs hold.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::schema::action::Action;

/// What else a row may report, and the columns that it may be in.
pub const AMOUNTS: [(&str, &[&str]); 3] = [
    ("steps", &["steps", "turns"]),
    ("tokens", &["tokens", "totaltokens"]),
    ("seconds", &["seconds"]),
];

/// Each task's last row, or `None` if it was skipped.
pub type Results = BTreeMap<String, Option<Finished>>;

/// One side of a comparison, and how many of its rows are no part of it.
#[derive(Debug, Default)]
pub struct Scoresheet {
    pub results: Results,
    /// Rows that a later row with the same id replaced.
    pub superseded: usize,
    /// Rows that do not name the model that was chosen.
    pub other_models: usize,
}

#[derive(Debug)]
pub struct Finished {
    pub passed: bool,
    /// Rows of one task, which are not independent, share it.
    pub cluster: Option<String>,
    pub stratum: Option<String>,
    /// By name. A map would take several times the memory, in each of many rows.
    pub amounts: Vec<(&'static str, Amount)>,
}

impl Finished {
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

/// The fields that bear on repeats, in a line of our own trials or of phoneshell's audit.jsonl.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Line {
    pub steps: Option<Vec<Step>>,
    pub event: Option<String>,
    pub t: Option<f64>,
    pub element: Value,
    pub into: Value,
    pub text: Value,
}

#[derive(Deserialize)]
pub struct Step {
    pub action: Option<Action>,
    pub changed: Option<bool>,
}
