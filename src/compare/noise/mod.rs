//! What repeats of one agent say about its noise.

pub mod report;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use optotype_base::error::{Result, reject};
use optotype_stats::repeats::{Change, Detectable, MOST_RUNS, Reach, Repeats, TaskResults};
use optotype_stats::{Estimate, Rate};
use serde::Serialize;

use super::scoresheet::{Entry, Scoresheet, repeat_name};

/// Stricter than a comparison's, since the test is approximate and nobody asked for it.
const RUNS_DIFFER_BELOW: f64 = 0.01;

type Tasks<'a> = BTreeMap<Cow<'a, str>, TaskResults>;

/// Of the tasks that have two results or more.
#[derive(Serialize)]
pub struct Noise {
    pub tasks: usize,
    pub results: usize,
    /// The tasks that both passed and failed.
    pub flips: Rate,
    pub always_passed: usize,
    pub never_passed: usize,
    /// The share of tasks on which two runs disagree.
    pub disagreement: Estimate,
    /// Two runs' scores are within this of one another 95% of the time.
    pub chance_gap: Estimate,
    /// Whole runs lie further apart than the flips explain, so `chance_gap` is from their scores.
    pub runs_differ: bool,
    /// `None` if no task flips.
    pub runs_p: Option<f64>,
}

impl Noise {
    /// `None` if no task is repeated.
    pub fn of_side(sheet: &Scoresheet) -> Option<Self> {
        sheet.results.entries().find(|entry| entry.repeat > 1)?;
        let mut tasks = Tasks::new();
        add_results(&mut tasks, sheet, 0);
        Some(Self::of(&Repeats::of(tasks.values())?))
    }

    fn of(repeats: &Repeats<'_>) -> Self {
        let flips = repeats.flips();
        let between_runs = repeats.between_runs();
        let runs_p = between_runs.as_ref().map(|runs| runs.p);
        let differing = between_runs.filter(|runs| runs.p < RUNS_DIFFER_BELOW);
        Self {
            tasks: repeats.tasks(),
            results: repeats.results(),
            flips,
            always_passed: repeats.tasks() - flips.k - repeats.never_passed(),
            never_passed: repeats.never_passed(),
            disagreement: repeats.disagreement(),
            runs_differ: differing.is_some(),
            chance_gap: differing.map_or(repeats.chance_gap(), |runs| runs.gap),
            runs_p,
        }
    }
}

/// The sheet's first repeat is the run `first_run`.
fn add_results<'a>(tasks: &mut Tasks<'a>, sheet: &'a Scoresheet, first_run: usize) {
    for (name, entry) in sheet.results.iter() {
        let results = tasks.entry(without_repeat(name, entry)).or_default();
        let run = first_run + entry.repeat - 1;
        results.extend(entry.passed.map(|passed| (run, passed)));
    }
}

/// An arm's name stays on, since two arms are no repeats of one another.
fn without_repeat<'a>(name: &'a str, entry: &'a Entry) -> Cow<'a, str> {
    let task = entry.cluster.as_deref().unwrap_or(name);
    match name.strip_prefix(&repeat_name(task, entry.repeat)) {
        Some("") | None => task.into(),
        Some(arm) => format!("{task}{arm}").into(),
    }
}

/// Everything that is said of one agent's runs.
#[derive(Serialize)]
pub struct Study {
    pub noise: Noise,
    pub runs: Vec<Run>,
    pub detectable: Vec<Design>,
    pub flipped: BTreeMap<String, Passes>,
    /// Tasks with fewer than two results.
    pub unrepeated: Vec<String>,
    /// Tasks whose right answer differs between the files. They are left out.
    pub different_targets: BTreeSet<String>,
    pub cautions: Vec<String>,
}

#[derive(Serialize)]
pub struct Run {
    pub file: String,
    /// Within its file, from 1.
    pub repeat: usize,
    pub passed: Rate,
    /// Tasks that it skipped, lost to an error, or lacks.
    pub missing: usize,
}

#[derive(Serialize)]
pub struct Passes {
    pub passed: usize,
    pub results: usize,
}

/// A way to compare this agent with another, and the least changes that it would show.
#[derive(Serialize)]
pub struct Design {
    pub runs_a_side: usize,
    pub reach: Reach,
    pub drop: Option<Detectable>,
    pub gain: Option<Detectable>,
}

impl Study {
    /// From each file's name and results.
    pub fn of(files: &[(String, Scoresheet)]) -> Result<Self> {
        let mut tasks = Tasks::new();
        let mut places = Vec::new();
        for (file, sheet) in files {
            add_results(&mut tasks, sheet, places.len());
            let repeats = sheet.results.entries().map(|entry| entry.repeat).max();
            places.extend((1..=repeats.unwrap_or(1)).map(|repeat| (file.as_str(), repeat)));
        }
        let different_targets = different_targets(files);
        tasks.retain(|task, _| !different_targets.contains(&**task));
        let Some(repeats) = Repeats::of(tasks.values()) else {
            reject!(
                "no task has two results, so no noise can be measured; give runs of the same \
                 tasks, or give two files to compare them"
            );
        };
        let unrepeated = tasks.iter().filter(|(_, results)| results.len() < 2);
        Ok(Self {
            noise: Noise::of(&repeats),
            runs: runs(&tasks, &places),
            detectable: designs(&repeats),
            flipped: flipped(&tasks),
            unrepeated: unrepeated.map(|(task, _)| task.to_string()).collect(),
            different_targets,
            cautions: cautions(files),
        })
    }
}

fn different_targets(files: &[(String, Scoresheet)]) -> BTreeSet<String> {
    let mut first = BTreeMap::new();
    let targets = files.iter().flat_map(|(_, sheet)| &sheet.targets);
    let differing =
        targets.filter(|&(task, target)| *first.entry(task).or_insert(target) != target);
    differing.map(|(task, _)| task.clone()).collect()
}

fn runs(tasks: &Tasks<'_>, places: &[(&str, usize)]) -> Vec<Run> {
    let mut outcomes = vec![Vec::new(); places.len()];
    for &(run, passed) in tasks.values().flatten() {
        outcomes[run].push((usize::from(passed), 1));
    }
    let runs = places.iter().zip(outcomes);
    let runs = runs.map(|(&(file, repeat), outcomes)| Run {
        file: file.to_owned(),
        repeat,
        missing: tasks.len() - outcomes.len(),
        passed: Rate::clustered(outcomes),
    });
    runs.collect()
}

fn designs(repeats: &Repeats<'_>) -> Vec<Design> {
    let runs = repeats.usual_runs().min(MOST_RUNS);
    let designs = [
        (1, Reach::EveryTask),
        (runs, Reach::EveryTask),
        (runs, Reach::WholeTasks),
    ];
    Vec::from(designs.map(|(runs_a_side, reach)| Design {
        runs_a_side,
        reach,
        drop: repeats.detectable(Change::Drop, reach, runs_a_side),
        gain: repeats.detectable(Change::Gain, reach, runs_a_side),
    }))
}

fn flipped(tasks: &Tasks<'_>) -> BTreeMap<String, Passes> {
    let flipped = tasks.iter().filter_map(|(task, results)| {
        let passed = results.iter().filter(|(_, passed)| *passed).count();
        let results = results.len();
        (0 < passed && passed < results).then(|| (task.to_string(), Passes { passed, results }))
    });
    flipped.collect()
}

fn cautions(files: &[(String, Scoresheet)]) -> Vec<String> {
    let mut cautions = Vec::new();
    let agents = files.iter().filter_map(|(_, sheet)| sheet.agent.as_deref());
    let agents = BTreeSet::from_iter(agents);
    if agents.len() > 1 {
        cautions.push(format!(
            "the files name different agents (`{}`), and were taken as repeats of one. \
             To compare two, give those two alone.",
            Vec::from_iter(agents).join("`, `")
        ));
    }
    for (file, sheet) in files {
        let of_harness = sheet.harness.iter().flat_map(|harness| &harness.cautions);
        cautions.extend(of_harness.map(|caution| format!("{file}: {caution}")));
        if !sheet.overruled.is_empty() {
            cautions.push(format!(
                "{file}: later rows overruled {} of its results, which hides those flips.",
                sheet.overruled.len()
            ));
        }
    }
    cautions
}
