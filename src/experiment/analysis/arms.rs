//! An experiment's trials, paired up and compared arm against arm.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::num::NonZeroUsize;

use optotype_stats::{Rate, SequentialTest, mean};
use serde::Serialize;

use super::contrast::{BothArms, Contrast, Level, PairedAmounts};
use crate::agent::endpoints::Endpoint;
use crate::agent::endpoints::{FailedAt, Measured, failed_at, measure};
use crate::agent::policy::noise::NoiseKind;
use crate::agent::rows::episodes::{Episodes, Slot, TrialRow};
use crate::agent::rows::trial::{StepRow, Trial};
use crate::agent::tools::action::Action;
use crate::experiment::plan::condition::Comparison;
use crate::experiment::registration::Frozen;

/// One task and repeat, with the trial of each arm that has one.
struct Pair<'a> {
    task: &'a str,
    needs_pixels: bool,
    rows: BTreeMap<&'a str, &'a TrialRow>,
}

impl Pair<'_> {
    fn trial(&self, arm: &str) -> &Trial {
        &self.rows[arm].trial
    }

    fn measure(&self, arm: &str, endpoint: Endpoint) -> Option<Measured> {
        measure(self.trial(arm), endpoint)
    }

    /// `None` if the trial ended in an error, or did not record the endpoint.
    fn known(&self, arm: &str, endpoint: Endpoint) -> Option<Measured> {
        let has_result = !self.trial(arm).outcome.is_error();
        self.measure(arm, endpoint).filter(|_| has_result)
    }

    fn measure_both(&self, comparison: &Comparison) -> Option<BothArms> {
        let [a, b] = &comparison.arms;
        Some(BothArms {
            a: self.measure(a, comparison.endpoint)?,
            b: self.measure(b, comparison.endpoint)?,
        })
    }

    /// Its arms ran in different starts of the command.
    fn is_split(&self) -> bool {
        let starts = self.rows.values().map(|row| row.start);
        starts.clone().min() != starts.max()
    }
}

#[derive(Default)]
struct Stratum<'a> {
    /// In the order of the plan's tasks.
    included: Vec<Pair<'a>>,
    excluded: Vec<Pair<'a>>,
    /// Pairs that are excluded or not yet run.
    missing: usize,
}

/// The pairs that count, and the tally of those that do not.
pub struct Pairs<'a> {
    frozen: &'a Frozen,
    strata: BTreeMap<&'a str, Stratum<'a>>,
    pub planned: usize,
    pub not_run: usize,
    pub excluded: usize,
    /// Trials whose error excluded a pair.
    pub errors_by_arm: BTreeMap<String, usize>,
    /// Those of them that resuming runs again.
    pub false_starts: usize,
    /// Pairs that an interruption split, so that their arms did not run back to back.
    pub split: usize,
}

/// Of pairs.
pub struct Count {
    pub passed: usize,
    pub included: usize,
    pub planned: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct ArmResult {
    pub arm: String,
    pub stratum: String,
    pub passed: Rate,
    /// Pairs of the stratum that are excluded or not yet run.
    pub missing: usize,
    pub outcomes: BTreeMap<String, usize>,
    pub mean_steps: Option<f64>,
    pub mean_tokens: Option<f64>,
    pub mean_seconds: Option<f64>,
    pub failed_at: BTreeMap<FailedAt, usize>,
    /// Empty unless an arm has a policy or noise.
    pub endpoints: BTreeMap<Endpoint, Level>,
    /// By policy and kind.
    pub interventions: BTreeMap<String, usize>,
    pub injected: BTreeMap<NoiseKind, usize>,
    /// The steps at which noise could come.
    pub inputs: usize,
}

impl<'a> Pairs<'a> {
    pub fn of(frozen: &'a Frozen, episodes: &'a Episodes) -> Self {
        let repeats = frozen.plan.repeats;
        let mut pairs = Self {
            frozen,
            strata: BTreeMap::new(),
            planned: frozen.tasks.len() * repeats,
            not_run: 0,
            excluded: 0,
            errors_by_arm: arm_names(frozen).map(|arm| (arm.to_owned(), 0)).collect(),
            false_starts: 0,
            split: 0,
        };
        let retries = frozen.plan.incomplete_pairs.retries();
        let settled = episodes.all_settled(retries);
        pairs.false_starts = settled.len() - episodes.all_final(retries).len();
        for task in &frozen.tasks {
            for repeat in 0..repeats {
                let pair = Pair {
                    task: &task.id,
                    needs_pixels: !task.pixels_only.is_empty(),
                    rows: settled_rows(frozen, &settled, &task.id, repeat),
                };
                pairs.add(pair, &task.stratum);
            }
        }
        pairs
    }

    fn add(&mut self, pair: Pair<'a>, stratum: &'a str) {
        let mut has_error = false;
        for row in pair.rows.values() {
            if row.trial.outcome.is_error() {
                *self.errors_by_arm.entry(row.arm.clone()).or_default() += 1;
                has_error = true;
            }
        }
        let stratum = self.strata.entry(stratum).or_default();
        if pair.rows.len() < self.frozen.arms.len() {
            self.not_run += 1;
            stratum.missing += 1;
        } else if has_error {
            self.excluded += 1;
            stratum.missing += 1;
            stratum.excluded.push(pair);
        } else {
            self.split += usize::from(pair.is_split());
            stratum.included.push(pair);
        }
    }

    /// Pairs that a stop left unrun are no longer part of the plan.
    pub fn forgo(&mut self, pairs: usize) {
        self.planned -= pairs;
        self.not_run -= pairs;
    }

    pub fn excluded_in(&self, stratum: &str) -> usize {
        self.strata.get(stratum).map_or(0, |it| it.excluded.len())
    }

    /// For each task of the stratum that has any, its pairs that are included or excluded.
    pub fn repeats_run(&self, stratum: &str) -> HashMap<&'a str, usize> {
        let tasks = self.all_run(stratum).into_iter();
        tasks.map(|pairs| (pairs[0].task, pairs.len())).collect()
    }

    pub fn has_commands(&self) -> bool {
        let mut arms = self.frozen.plan.arm.iter();
        arms.any(|arm| arm.command.is_some())
    }

    /// The included pairs of a stratum, task by task.
    fn by_task(&self, stratum: &str) -> impl Iterator<Item = &[Pair<'a>]> {
        let stratum = self.strata.get(stratum);
        let included = stratum.map_or(&[][..], |stratum| &stratum.included);
        included.chunk_by(|a, b| a.task == b.task)
    }

    fn passed(&self, arm: &str, stratum: &str) -> Rate {
        Rate::clustered(self.by_task(stratum).map(|pairs| {
            let passes = pairs.iter().filter(|pair| pair.trial(arm).passed());
            (passes.count(), pairs.len())
        }))
    }

    /// An arm's passes in a stratum, or in only its first tasks.
    pub fn count(&self, arm: &str, stratum: &str, of_first: Option<NonZeroUsize>) -> Count {
        let tasks = self.frozen.tasks.iter();
        let counted: HashSet<&str> = tasks
            .filter(|task| task.stratum == stratum)
            .take(of_first.map_or(usize::MAX, NonZeroUsize::get))
            .map(|task| &*task.id)
            .collect();
        let pairs = self.by_task(stratum).flatten();
        let included: Vec<&Pair<'_>> = pairs.filter(|pair| counted.contains(pair.task)).collect();
        let passes = included.iter().filter(|pair| pair.trial(arm).passed());
        Count {
            passed: passes.count(),
            included: included.len(),
            planned: counted.len() * self.frozen.plan.repeats,
        }
    }

    /// Pairs of the stratum that are excluded or not yet run.
    fn missing(&self, stratum: &str) -> usize {
        self.strata
            .get(stratum)
            .map_or(0, |stratum| stratum.missing)
    }

    pub fn result(&self, arm: &str, stratum: &str) -> ArmResult {
        let pairs: Vec<&Pair<'_>> = self.by_task(stratum).flatten().collect();
        let trials: Vec<&Trial> = pairs.iter().map(|pair| pair.trial(arm)).collect();
        let steps = trials.iter().flat_map(|trial| &trial.steps);
        let failures = pairs
            .iter()
            .filter_map(|pair| failed_at(pair.trial(arm), pair.needs_pixels));
        let interventions = trials
            .iter()
            .flat_map(|trial| &trial.interventions)
            .map(|made| format!("{}: {}", made.policy, made.kind));
        let loop_levels = self.frozen.endpoints()[Endpoint::OF_ANY_PLAN..]
            .iter()
            .map(|&endpoint| (endpoint, self.level(arm, stratum, endpoint)));
        ArmResult {
            arm: arm.into(),
            stratum: stratum.into(),
            passed: self.passed(arm, stratum),
            missing: self.missing(stratum),
            outcomes: tally(trials.iter().map(|trial| trial.outcome.to_string())),
            mean_steps: mean_amount(&trials, Endpoint::Steps),
            mean_tokens: mean_amount(&trials, Endpoint::Tokens),
            mean_seconds: mean_amount(&trials, Endpoint::Seconds),
            failed_at: tally(failures),
            endpoints: loop_levels.collect(),
            interventions: tally(interventions),
            injected: tally(steps.clone().filter_map(|step| step.noise)),
            inputs: steps.filter(|step| could_meet_noise(step)).count(),
        }
    }

    pub fn level(&self, arm: &str, stratum: &str, endpoint: Endpoint) -> Level {
        let mut by_task = Vec::new();
        for pairs in self.by_task(stratum) {
            let amounts = pairs.iter().filter_map(|pair| pair.measure(arm, endpoint));
            by_task.push(amounts.collect());
        }
        Level::of(endpoint, &by_task, self.frozen.plan.seed)
    }

    /// Of the pairs that record the endpoint in both arms.
    pub fn amounts(&self, comparison: &Comparison) -> PairedAmounts {
        let mut by_task: Vec<Vec<BothArms>> = Vec::new();
        for pairs in self.by_task(&comparison.stratum) {
            let amounts = pairs
                .iter()
                .filter_map(|pair| pair.measure_both(comparison));
            by_task.push(amounts.collect());
        }
        by_task.retain(|amounts| !amounts.is_empty());
        self.paired(comparison, by_task)
    }

    fn paired(&self, comparison: &Comparison, by_task: Vec<Vec<BothArms>>) -> PairedAmounts {
        let plan = &self.frozen.plan;
        let sequential = plan
            .tests_sequentially(comparison)
            .then(|| SequentialTest::new(self.frozen.tasks_in(&comparison.stratum), plan.repeats));
        PairedAmounts::new(comparison.endpoint, by_task, plan.seed).tested_by(sequential)
    }

    pub fn contrast(&self, comparison: &Comparison) -> Contrast {
        Contrast::of(comparison, &self.amounts(comparison))
    }

    /// The amounts if every unknown trial had gone against arm B, and if every one had gone for it.
    /// There are none if no trial is unknown.
    pub fn extreme_amounts(&self, comparison: &Comparison) -> Vec<PairedAmounts> {
        let Comparison {
            arms: [a, b],
            stratum,
            endpoint,
        } = comparison;
        let tasks = self.all_run(stratum);
        let Some([worst, best]) = stand_ins(&tasks, &[a, b], *endpoint) else {
            return Vec::new();
        };
        let filled = |(for_a, for_b)| {
            let both = |pair: &&Pair<'_>| BothArms {
                a: pair.known(a, *endpoint).unwrap_or(for_a),
                b: pair.known(b, *endpoint).unwrap_or(for_b),
            };
            let by_task = tasks.iter().map(|pairs| pairs.iter().map(both).collect());
            self.paired(comparison, by_task.collect())
        };
        [(best, worst), (worst, best)].map(filled).into()
    }

    /// As [`Self::extreme_amounts`], for one arm's level.
    pub fn extreme_levels(&self, arm: &str, stratum: &str, endpoint: Endpoint) -> Vec<Level> {
        let tasks = self.all_run(stratum);
        let filled = |stand_in| {
            let measured = |pair: &&Pair<'_>| pair.known(arm, endpoint).unwrap_or(stand_in);
            let by_task = tasks
                .iter()
                .map(|pairs| pairs.iter().map(measured).collect());
            Level::of(endpoint, &Vec::from_iter(by_task), self.frozen.plan.seed)
        };
        let stand_ins = stand_ins(&tasks, &[arm], endpoint);
        stand_ins.into_iter().flatten().map(filled).collect()
    }

    /// The included and the excluded pairs of a stratum, task by task.
    fn all_run(&self, stratum: &str) -> Vec<Vec<&Pair<'a>>> {
        let mut by_task = BTreeMap::<&str, Vec<&Pair<'a>>>::new();
        if let Some(stratum) = self.strata.get(stratum) {
            for pair in stratum.included.iter().chain(&stratum.excluded) {
                by_task.entry(pair.task).or_default().push(pair);
            }
        }
        by_task.into_values().collect()
    }
}

/// The worst and the best that an unknown trial of these arms is taken to have been: none or all of
/// a share, or the least and the most that any trial had. `None` if every pair counts as it is.
fn stand_ins(tasks: &[Vec<&Pair<'_>>], arms: &[&str], endpoint: Endpoint) -> Option<[Measured; 2]> {
    let pairs = || tasks.iter().flatten();
    let counts_as_it_is = |pair: &&Pair<'_>| {
        pair.rows.values().all(|row| !row.trial.outcome.is_error())
            && arms.iter().all(|arm| pair.measure(arm, endpoint).is_some())
    };
    if pairs().all(counts_as_it_is) {
        return None;
    }
    let known =
        pairs().flat_map(|pair| pair.rows.keys().filter_map(|arm| pair.known(arm, endpoint)));
    let mut ends = if endpoint.is_share() {
        let most = known
            .map(|it| it.out_of as usize)
            .max()
            .unwrap_or_default()
            .max(1);
        [Measured::counted(0, most), Measured::counted(most, most)]
    } else {
        let mut known = Vec::from_iter(known.filter(|it| it.out_of > 0.0));
        known.sort_by(|a, b| (a.amount / a.out_of).total_cmp(&(b.amount / b.out_of)));
        [*known.first()?, *known.last()?]
    };
    if !endpoint.more_is_better() {
        ends.reverse();
    }
    Some(ends)
}

fn arm_names(frozen: &Frozen) -> impl Iterator<Item = &str> {
    frozen.arms.iter().map(|arm| arm.settings.name.as_str())
}

/// By arm, the trials that will not be run again.
fn settled_rows<'a>(
    frozen: &'a Frozen,
    settled: &HashMap<Slot<'a>, &'a TrialRow>,
    task: &'a str,
    repeat: usize,
) -> BTreeMap<&'a str, &'a TrialRow> {
    arm_names(frozen)
        .filter_map(|arm| Some((arm, *settled.get(&Slot { task, repeat, arm })?)))
        .collect()
}

/// `None` unless every trial records it.
fn mean_amount(trials: &[&Trial], endpoint: Endpoint) -> Option<f64> {
    let mut amounts = Vec::new();
    for trial in trials {
        amounts.push(measure(trial, endpoint)?.amount);
    }
    mean(amounts)
}

fn could_meet_noise(step: &StepRow) -> bool {
    !step.refused && step.action.as_ref().is_some_and(Action::is_input)
}

fn tally<T: Ord>(things: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    for thing in things {
        *counts.entry(thing).or_default() += 1;
    }
    counts
}
