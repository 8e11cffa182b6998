//! Pairs two sides' results by name, and keeps the pairs that lack one.

use optotype_base::error::{Result, reject};

use crate::compare::scoresheet::{Entry, Scoresheet};

/// One repeat of one task.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub name: &'a str,
    task: &'a str,
    pub stratum: &'a str,
    pub a: Half<'a>,
    pub b: Half<'a>,
}

/// What one side has for a pair.
#[derive(Clone, Copy)]
pub struct Half<'a> {
    pub entry: Option<&'a Entry>,
    /// The entry's, kept here since every test reads it.
    pub passed: Option<bool>,
    /// Its result overruled another, or may be of another task than the other side's.
    is_in_doubt: bool,
}

impl<'a> Half<'a> {
    fn of(sheet: &'a Scoresheet, name: &str, entry: Option<&'a Entry>) -> Self {
        Self {
            entry,
            passed: entry.and_then(|entry| entry.passed),
            is_in_doubt: sheet.overruled.contains(name),
        }
    }

    /// `None` if there is no result, or it is in doubt.
    pub fn surely_passed(self) -> Option<bool> {
        self.passed.filter(|_| !self.is_in_doubt)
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
        self.a.passed.zip(self.b.passed)
    }

    pub fn is_complete(&self) -> bool {
        self.outcomes().is_some()
    }

    /// B's amount in this place less A's, if both are known.
    pub fn gap(&self, place: usize) -> Option<f64> {
        self.outcomes()?;
        Some(self.b.entry?.amounts.value(place)? - self.a.entry?.amounts.value(place)?)
    }
}

/// A pair for every name that either side has, in the order of their tasks.
pub fn paired<'a>(in_a: &'a Scoresheet, in_b: &'a Scoresheet) -> Result<Vec<Pair<'a>>> {
    let mut rest = [in_a, in_b].map(|sheet| sheet.results.iter().peekable());
    let mut pairs = Vec::with_capacity(rest[0].len());
    // Both sides are in order of name, so they are walked together.
    while let Some(name) = (rest.iter_mut().filter_map(|side| Some(side.peek()?.0))).min() {
        let [entry_a, entry_b] =
            (rest.each_mut()).map(|side| Some(side.next_if(|(next, _)| *next == name)?.1));
        let (mut a, mut b) = (Half::of(in_a, name, entry_a), Half::of(in_b, name, entry_b));
        let task = a.cluster().or(b.cluster()).unwrap_or(name);
        if targets_differ(in_a, in_b, task) {
            a.is_in_doubt = true;
            b.is_in_doubt = true;
        }
        pairs.push(Pair {
            name,
            task,
            stratum: agreed_stratum(name, a, b)?,
            a,
            b,
        });
    }
    if !pairs.iter().any(Pair::is_complete) {
        reject!("no task has a result in both files; check that they use the same task ids");
    }
    pairs.sort_by_key(|pair| pair.task);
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
pub fn by_task<'a>(pairs: &'a [Pair<'a>]) -> Vec<&'a [Pair<'a>]> {
    Vec::from_iter(pairs.chunk_by(|one, other| one.task == other.task))
}
