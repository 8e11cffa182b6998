//! Pairs two sides' results by name, and keeps the pairs that lack one.

use std::collections::BTreeMap;

use optotype_base::error::{Result, reject};

use crate::compare::scoresheet::{Entry, Scoresheet};

/// One repeat of one task.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    task: &'a str,
    pub stratum: &'a str,
    pub a: Half<'a>,
    pub b: Half<'a>,
}

/// What one side has for a pair.
#[derive(Clone, Copy)]
pub struct Half<'a> {
    pub entry: Option<&'a Entry>,
    /// Its result overruled another, or may be of another task than the other side's.
    is_in_doubt: bool,
}

impl<'a> Half<'a> {
    fn of(sheet: &'a Scoresheet, name: &str) -> Self {
        Self {
            entry: sheet.results.get(name),
            is_in_doubt: sheet.overruled.contains(name),
        }
    }

    fn passed(self) -> Option<bool> {
        self.entry?.passed
    }

    /// `None` if there is no result, or it is in doubt.
    pub fn surely_passed(self) -> Option<bool> {
        self.passed().filter(|_| !self.is_in_doubt)
    }

    fn cluster(self) -> Option<&'a str> {
        self.entry?.cluster.as_deref()
    }

    fn stratum(self) -> Option<&'a str> {
        self.entry?.stratum.as_deref()
    }
}

impl Pair<'_> {
    /// Whether A passed and whether B did, if both have a result.
    pub fn outcomes(&self) -> Option<(bool, bool)> {
        self.a.passed().zip(self.b.passed())
    }

    pub fn is_complete(&self) -> bool {
        self.outcomes().is_some()
    }

    /// B's amount less A's, if both are known.
    pub fn gap(&self, name: &str) -> Option<f64> {
        self.outcomes()?;
        Some(self.b.entry?.amount(name)? - self.a.entry?.amount(name)?)
    }
}

/// A pair for every name that either side has.
pub fn paired<'a>(in_a: &'a Scoresheet, in_b: &'a Scoresheet) -> Result<Vec<Pair<'a>>> {
    let only_in_b = in_b
        .results
        .keys()
        .filter(|name| !in_a.results.contains_key(*name));
    let mut pairs = Vec::new();
    for name in in_a.results.keys().chain(only_in_b) {
        let (mut a, mut b) = (Half::of(in_a, name), Half::of(in_b, name));
        let task = a.cluster().or(b.cluster()).unwrap_or(name);
        if targets_differ(in_a, in_b, task) {
            a.is_in_doubt = true;
            b.is_in_doubt = true;
        }
        pairs.push(Pair {
            task,
            stratum: agreed_stratum(name, a, b)?,
            a,
            b,
        });
    }
    if !pairs.iter().any(Pair::is_complete) {
        reject!("no task has a result in both files; check that they use the same task ids");
    }
    Ok(pairs)
}

pub fn targets_differ(a: &Scoresheet, b: &Scoresheet, task: &str) -> bool {
    let targets = a.targets.get(task).zip(b.targets.get(task));
    targets.is_some_and(|(in_a, in_b)| in_a != in_b)
}

fn agreed_stratum<'a>(task: &str, a: Half<'a>, b: Half<'a>) -> Result<&'a str> {
    match (a.stratum(), b.stratum()) {
        (Some(in_a), Some(in_b)) if in_a != in_b => reject!(
            "the two files put `{task}` in different strata; give it the same `stratum` in both"
        ),
        (Some(named), _) | (None, Some(named)) => Ok(named),
        (None, None) => Ok("main"),
    }
}

/// Repeats of a task are not independent, so they stay together.
pub fn by_task<'a>(pairs: &[Pair<'a>]) -> Vec<Vec<Pair<'a>>> {
    let mut tasks = BTreeMap::<&str, Vec<Pair<'a>>>::new();
    for &pair in pairs {
        tasks
            .entry(pair.task)
            .or_insert_with(|| Vec::with_capacity(1))
            .push(pair);
    }
    tasks.into_values().collect()
}
