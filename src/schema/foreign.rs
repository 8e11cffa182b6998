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

#[derive(Debug)]
pub struct Finished {
    pub passed: bool,
    /// Rows of one task, which are not independent, share it.
    pub cluster: Option<String>,
    pub stratum: Option<String>,
    pub amounts: BTreeMap<&'static str, Amount>,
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
