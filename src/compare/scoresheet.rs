//! What other harnesses' results and logs hold.

use std::collections::{BTreeMap, BTreeSet};

use compact_str::CompactString;
use optotype_base::keywords;
use serde::Serialize;

/// What else a row may report, and the columns that it may be in.
pub const AMOUNTS: [(&str, &[&str]); 3] = [
    ("steps", &["steps", "turns"]),
    ("tokens", &["tokens", "totaltokens"]),
    ("seconds", &["seconds"]),
];

/// It needs no allocation if it is short, as what a million rows hold usually is.
pub type Name = CompactString;

/// Every repeat of every task, in the order of their [`repeat_name`]s.
#[derive(Debug, Default)]
pub struct Results(Vec<(Name, Entry)>);

impl Results {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Entry)> {
        self.0.iter().map(|(name, entry)| (name.as_str(), entry))
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().map(|(_, entry)| entry)
    }

    /// The first name that two entries have.
    pub fn shared_name(&self) -> Option<&str> {
        let twins = self.0.windows(2).find(|two| two[0].0 == two[1].0)?;
        Some(&twins[0].0)
    }
}

impl FromIterator<(Name, Entry)> for Results {
    fn from_iter<I: IntoIterator<Item = (Name, Entry)>>(named: I) -> Self {
        let mut named = Vec::from_iter(named);
        named.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        Self(named)
    }
}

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
    pub cluster: Option<Name>,
    pub stratum: Option<Name>,
    pub amounts: Amounts,
}

/// In the order of [`AMOUNTS`].
#[derive(Debug, Default)]
pub struct Amounts(pub [Option<Amount>; AMOUNTS.len()]);

impl Amounts {
    /// From those of the named values that are given.
    pub fn known(values: &[(&str, Option<f64>)]) -> Self {
        Self(AMOUNTS.map(|(wanted, _)| {
            let (_, value) = values.iter().find(|(name, _)| *name == wanted)?;
            value.map(Amount::Known)
        }))
    }

    /// `None` if the amount in this place is not given, or cannot be read.
    pub fn value(&self, place: usize) -> Option<f64> {
        match self.0[place] {
            Some(Amount::Known(value)) => Some(value),
            _ => None,
        }
    }

    /// Each one's name, and what is wrong with it.
    pub fn unreadable(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let named = AMOUNTS.iter().zip(&self.0);
        named.filter_map(|((name, _), amount)| match amount {
            Some(Amount::Unreadable(problem)) => Some((*name, problem.as_str())),
            _ => None,
        })
    }
}

#[derive(Debug)]
pub enum Amount {
    Known(f64),
    /// Boxed, since it is rare and every row has room for it.
    Unreadable(Box<Name>),
}
