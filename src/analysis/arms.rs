//! An experiment's trials, paired up and compared arm against arm.

use std::collections::BTreeMap;

use optotype_stats::{Rate, mean};
use serde::Serialize;

use crate::analysis::contrast::{Contrast, Level};
use crate::analysis::endpoints::{FailedAt, failed_at, measure};
use crate::schema::condition::{Comparison, Endpoint};
use crate::schema::episodes::{Episodes, TrialRow};
use crate::schema::noise::NoiseKind;
use crate::schema::registration::Frozen;
use crate::schema::trial::Trial;

/// One task and repeat, with the trial of each arm that has one.
struct Pair<'a> {
    task: &'a str,
    stratum: &'a str,
    needs_pixels: bool,
    trials: BTreeMap<&'a str, &'a TrialRow>,
}

/// The pairs that count, and the tally of those that do not.
pub struct Pairs<'a> {
    frozen: &'a Frozen,
    included: Vec<Pair<'a>>,
    pub planned: usize,
    pub not_run: usize,
    pub excluded: usize,
    /// Trials whose error excluded a pair.
    pub errors_by_arm: BTreeMap<String, usize>,
    /// Pairs that an interruption split, so that their arms did not run back to back.
    pub split: usize,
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
        let (plan, names) = (&frozen.plan, || {
            frozen.arms.iter().map(|arm| arm.settings.name.as_str())
        });
        let errors_by_arm = names().map(|name| (name.to_owned(), 0)).collect();
        let mut pairs = Self {
            frozen,
            included: Vec::new(),
            planned: frozen.tasks.len() * plan.repeats,
            not_run: 0,
            excluded: 0,
            errors_by_arm,
            split: 0,
        };
        for (task, repeat) in frozen
            .tasks
            .iter()
            .flat_map(|task| (0..plan.repeats).map(move |repeat| (task, repeat)))
        {
            let trials: BTreeMap<&str, &TrialRow> = names()
                .filter_map(|arm| {
                    Some((
                        arm,
                        episodes.settled(&task.id, repeat, arm, plan.incomplete_pairs.retries())?,
                    ))
                })
                .collect();
            let errors: Vec<&TrialRow> = trials
                .values()
                .copied()
                .filter(|row| row.trial.outcome.is_error())
                .collect();
            errors
                .iter()
                .for_each(|row| *pairs.errors_by_arm.entry(row.arm.clone()).or_default() += 1);
            if trials.len() < frozen.arms.len() {
                pairs.not_run += 1;
            } else if errors.is_empty() {
                pairs.split += usize::from(
                    trials.values().map(|row| row.start).min()
                        != trials.values().map(|row| row.start).max(),
                );
                pairs.included.push(Pair {
                    task: &task.id,
                    stratum: &task.stratum,
                    needs_pixels: !task.pixels_only.is_empty(),
                    trials,
                });
            } else {
                pairs.excluded += 1;
            }
        }
        pairs
    }

    /// The included pairs of a stratum, task by task.
    fn by_task(&self, stratum: &'a str) -> impl Iterator<Item = &[Pair<'a>]> {
        self.included
            .chunk_by(|a, b| a.task == b.task)
            .filter(move |repeats| repeats[0].stratum == stratum)
    }

    pub fn result(&self, arm: &str, stratum: &str) -> ArmResult {
        let by_task: Vec<Vec<&Trial>> = self
            .by_task(stratum)
            .map(|pairs| pairs.iter().map(|pair| &pair.trials[arm].trial).collect())
            .collect();
        let trials = || by_task.iter().flatten();
        let mean_of = |endpoint| {
            mean(
                trials()
                    .map(|trial| Some(measure(trial, endpoint)?[0]))
                    .collect::<Option<Vec<_>>>()?,
            )
        };
        let steps = || trials().flat_map(|trial| &trial.steps);
        ArmResult {
            arm: arm.into(),
            stratum: stratum.into(),
            passed: Rate::clustered(by_task.iter().map(|trials| {
                (
                    trials.iter().filter(|trial| trial.passed()).count(),
                    trials.len(),
                )
            })),
            missing: self
                .frozen
                .tasks
                .iter()
                .filter(|task| task.stratum == stratum)
                .count()
                * self.frozen.plan.repeats
                - trials().count(),
            outcomes: tally(trials().map(|trial| trial.outcome.to_string())),
            failed_at: tally(
                self.by_task(stratum)
                    .flatten()
                    .filter_map(|pair| failed_at(&pair.trials[arm].trial, pair.needs_pixels)),
            ),
            endpoints: self.frozen.endpoints()[Endpoint::OF_ANY_PLAN..]
                .iter()
                .map(|&endpoint| (endpoint, self.level(arm, stratum, endpoint)))
                .collect(),
            interventions: tally(
                trials()
                    .flat_map(|trial| &trial.interventions)
                    .map(|made| format!("{}: {}", made.policy, made.kind)),
            ),
            injected: tally(steps().filter_map(|step| step.noise)),
            inputs: steps()
                .filter(|step| {
                    !step.refused && step.action.as_ref().is_some_and(|action| action.is_input())
                })
                .count(),
            mean_steps: mean_of(Endpoint::Steps),
            mean_tokens: mean_of(Endpoint::Tokens),
            mean_seconds: mean_of(Endpoint::Seconds),
        }
    }

    pub fn level(&self, arm: &str, stratum: &str, endpoint: Endpoint) -> Level {
        let amounts = |pairs: &[Pair<'_>]| {
            pairs
                .iter()
                .filter_map(|pair| measure(&pair.trials[arm].trial, endpoint))
                .collect()
        };
        Level::of(
            endpoint,
            &Vec::from_iter(self.by_task(stratum).map(amounts)),
            self.frozen.plan.seed,
        )
    }

    pub fn contrast(&self, comparison: &Comparison) -> Contrast {
        let amount = |pair: &Pair<'_>, arm: usize| {
            measure(
                &pair.trials[&*comparison.arms[arm]].trial,
                comparison.endpoint,
            )
        };
        let amounts = |pairs: &[Pair<'_>]| {
            Vec::from_iter(
                pairs
                    .iter()
                    .filter_map(|pair| Some([amount(pair, 0)?, amount(pair, 1)?])),
            )
        };
        let by_task: Vec<_> = self
            .by_task(&comparison.stratum)
            .map(amounts)
            .filter(|pairs| !pairs.is_empty())
            .collect();
        Contrast::of(comparison, &by_task, self.frozen.plan.seed)
    }
}

fn tally<T: Ord>(things: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    things.for_each(|thing| *counts.entry(thing).or_default() += 1);
    counts
}
