//! Two sets of results paired by task.

mod conclusion;
mod pairs;

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::error::Result;
use optotype_stats::{
    Estimate, MOST_TO_RESAMPLE, PairCounts, Rate, clustered_difference, estimate_mean, holm,
    jackknife_mean,
};
use serde::Serialize;

pub use self::conclusion::Conclusion;
use self::conclusion::{Bounds, Test};
use self::pairs::{Half, Pair, by_task, paired, targets_differ};

use super::noise::Noise;
use super::own_run::Flip;
use super::scoresheet::{AMOUNTS, HarnessReading, Results, Scoresheet};

/// Amounts by name, each with the first value that could not be read.
type Unreadable = BTreeMap<&'static str, String>;

#[derive(Serialize)]
pub struct Comparison {
    #[serde(flatten)]
    pub all: Group,
    /// Empty unless the rows name more than one stratum.
    pub strata: BTreeMap<String, Group>,
    /// Each side's results, paired or not.
    pub total_a: Total,
    pub total_b: Total,
    /// Only for a side that has repeats.
    pub noise_a: Option<Noise>,
    pub noise_b: Option<Noise>,
    pub unmatched_a: Vec<String>,
    pub unmatched_b: Vec<String>,
    pub skipped_a: Vec<String>,
    pub skipped_b: Vec<String>,
    /// Rows that a later row with the same id replaced.
    pub superseded_a: usize,
    pub superseded_b: usize,
    /// Tasks whose result replaced a different one.
    pub overruled_a: BTreeSet<String>,
    pub overruled_b: BTreeSet<String>,
    /// Rows that do not name the model or arm that was chosen.
    pub other_models_a: usize,
    pub other_models_b: usize,
    /// Only for the log of a harness that we know.
    pub harness_a: Option<HarnessReading>,
    pub harness_b: Option<HarnessReading>,
    /// Tasks whose right answer differs between the sides, and which may be two tasks.
    pub different_targets: Vec<String>,
    /// These amounts are left out.
    pub unreadable: Unreadable,
    /// Only for two of our own runs.
    pub flips: Vec<Flip>,
    /// One file is both sides, with nothing chosen to tell them apart.
    pub same_results: bool,
}

impl Comparison {
    pub fn of(sheet_a: &Scoresheet, sheet_b: &Scoresheet) -> Result<Self> {
        let a = &sheet_a.results;
        let b = &sheet_b.results;
        let pairs = paired(sheet_a, sheet_b)?;
        let unreadable = unreadable_amounts(&pairs);
        let tasks = by_task(&pairs);
        let shared_tasks = tasks
            .iter()
            .filter(|pairs| pairs.iter().any(Pair::is_complete));
        let describing = Describing {
            unreadable: &unreadable,
            is_large: shared_tasks.count() > MOST_TO_RESAMPLE,
        };
        let targets = sheet_a.targets.keys();
        let differs = |task: &&String| targets_differ(sheet_a, sheet_b, task);
        Ok(Self {
            all: Group::of(&tasks, describing),
            strata: strata(&tasks, describing),
            total_a: Total::of(a),
            total_b: Total::of(b),
            noise_a: Noise::of_side(sheet_a),
            noise_b: Noise::of_side(sheet_b),
            unmatched_a: unmatched(&pairs, |pair| [pair.a, pair.b]),
            unmatched_b: unmatched(&pairs, |pair| [pair.b, pair.a]),
            skipped_a: skipped(a),
            skipped_b: skipped(b),
            superseded_a: sheet_a.superseded,
            superseded_b: sheet_b.superseded,
            overruled_a: sheet_a.overruled.clone(),
            overruled_b: sheet_b.overruled.clone(),
            other_models_a: sheet_a.other_models,
            other_models_b: sheet_b.other_models,
            harness_a: sheet_a.harness.clone(),
            harness_b: sheet_b.harness.clone(),
            different_targets: targets.filter(differs).cloned().collect(),
            unreadable,
            flips: Vec::new(),
            same_results: false,
        })
    }
}

/// How amounts are described, which is the same in every stratum.
#[derive(Clone, Copy)]
struct Describing<'a> {
    unreadable: &'a Unreadable,
    /// Then no stratum is resampled, since many small ones cost as much as the whole.
    is_large: bool,
}

#[derive(Serialize)]
pub struct Total {
    pub passed: usize,
    pub results: usize,
}

impl Total {
    fn of(results: &Results) -> Self {
        let outcomes = || results.entries().filter_map(|entry| entry.passed);
        Self {
            passed: outcomes().filter(|&passed| passed).count(),
            results: outcomes().count(),
        }
    }
}

fn unreadable_amounts(pairs: &[Pair<'_>]) -> Unreadable {
    let mut unreadable = Unreadable::new();
    for pair in pairs.iter().filter(|pair| pair.is_complete()) {
        let entries = pair.a.entry.into_iter().chain(pair.b.entry);
        for (name, problem) in entries.flat_map(|entry| entry.amounts.unreadable()) {
            unreadable.entry(name).or_insert_with(|| problem.to_owned());
        }
    }
    unreadable
}

fn strata(tasks: &[&[Pair<'_>]], describing: Describing<'_>) -> BTreeMap<String, Group> {
    let mut by_stratum = BTreeMap::<&str, Vec<&[Pair<'_>]>>::new();
    for pairs in tasks {
        // Only one side need name it, and that side may lack some repeats.
        let named = pairs
            .iter()
            .find(|pair| pair.is_complete())
            .unwrap_or(&pairs[0]);
        by_stratum.entry(named.stratum).or_default().push(pairs);
    }
    by_stratum.retain(|_, tasks| tasks.iter().copied().flatten().any(Pair::is_complete));
    if by_stratum.len() == 1 {
        return BTreeMap::new();
    }
    let mut strata: BTreeMap<String, Group> = by_stratum
        .into_iter()
        .map(|(name, tasks)| (name.to_owned(), Group::of(&tasks, describing)))
        .collect();
    let corrected = |p: fn(&Group) -> f64| holm(&Vec::from_iter(strata.values().map(p)));
    let measured = corrected(|group| group.p);
    let least = corrected(|group| group.bounds.least_p);
    let most = corrected(|group| group.bounds.most_p);
    for (place, group) in strata.values_mut().enumerate() {
        group.p_holm = Some(measured[place]);
        group.conclusion = group.bounds.conclusion_at(least[place], most[place]);
    }
    strata
}

/// Results of the first of `sides` that the second does not mention.
fn unmatched<'a>(pairs: &[Pair<'a>], sides: fn(&Pair<'a>) -> [Half<'a>; 2]) -> Vec<String> {
    let is_alone = |[own, other]: [Half<'_>; 2]| own.passed.is_some() && other.entry.is_none();
    let alone = pairs.iter().filter(|pair| is_alone(sides(pair)));
    let mut names = Vec::from_iter(alone.map(|pair| pair.name.to_owned()));
    names.sort();
    names
}

fn skipped(results: &Results) -> Vec<String> {
    results
        .iter()
        .filter(|(_, row)| row.passed.is_none())
        .map(|(task, _)| task.to_owned())
        .collect()
}

#[derive(Serialize)]
pub struct Group {
    pub pairs: usize,
    pub tasks: usize,
    /// Those on which B could have done worse.
    #[serde(skip)]
    pub tasks_passed_by_a: usize,
    pub only_a: usize,
    pub only_b: usize,
    pub p: f64,
    /// Only for a stratum.
    pub p_holm: Option<f64>,
    pub conclusion: Conclusion,
    pub bounds: Bounds,
    /// B less A.
    pub difference: Option<Estimate>,
    pub passed_a: Rate,
    pub passed_b: Rate,
    pub amounts: Vec<Gap>,
}

impl Group {
    fn of(tasks: &[&[Pair<'_>]], describing: Describing<'_>) -> Self {
        let by_task: Vec<PairCounts> = tasks
            .iter()
            .map(|pairs| PairCounts::of(pairs.iter().filter_map(Pair::outcomes)))
            .filter(|counts| counts.pairs() > 0)
            .collect();
        let test = Test::of(&by_task);
        let bounds = Bounds::of(tasks, test);
        let passes_a = by_task
            .iter()
            .map(|task| (task.both + task.only_a, task.pairs()));
        let passes_b = by_task
            .iter()
            .map(|task| (task.both + task.only_b, task.pairs()));
        let amounts = (0..AMOUNTS.len())
            .filter(|&place| !describing.unreadable.contains_key(AMOUNTS[place].0))
            .filter_map(|place| Gap::of(place, tasks, describing.is_large));
        Self {
            pairs: test.counts.pairs(),
            tasks: by_task.len(),
            tasks_passed_by_a: passes_a.clone().filter(|(passes, _)| *passes > 0).count(),
            only_a: test.counts.only_a,
            only_b: test.counts.only_b,
            p: test.p,
            p_holm: None,
            conclusion: bounds.conclusion(),
            bounds,
            difference: clustered_difference(&by_task),
            passed_a: Rate::clustered(passes_a),
            passed_b: Rate::clustered(passes_b),
            amounts: amounts.collect(),
        }
    }
}

#[derive(Serialize)]
pub struct Gap {
    pub name: &'static str,
    pub pairs: usize,
    /// B less A; `None` with too few pairs.
    pub difference: Option<Estimate>,
}

impl Gap {
    /// Of the amount in this place. `None` if no pair gives it on both sides.
    fn of(place: usize, tasks: &[&[Pair<'_>]], is_large: bool) -> Option<Self> {
        let mut gaps = Vec::new();
        let mut spans = Vec::new();
        for pairs in tasks {
            let start = gaps.len();
            gaps.extend(pairs.iter().filter_map(|pair| pair.gap(place)));
            if gaps.len() > start {
                spans.push(start..gaps.len());
            }
        }
        if gaps.is_empty() {
            return None;
        }
        let by_task = Vec::from_iter(spans.into_iter().map(|span| &gaps[span]));
        let difference = if is_large {
            jackknife_mean(&by_task)
        } else {
            estimate_mean(&by_task, 0)
        };
        Some(Self {
            name: AMOUNTS[place].0,
            pairs: gaps.len(),
            difference,
        })
    }
}
