//! An experiment's trials, paired up and compared arm against arm.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::plan::registration::Frozen;
use crate::plan::{Comparison, Endpoint};
use crate::record::episodes::{Episodes, TrialRow};
use crate::record::trial::Trial;
use crate::stats::{Estimate, PairCounts, Rate, bootstrap_mean, clustered_difference, mean, sign_flip_p};

/// One task and repeat, with the trial of each arm that has one.
struct Pair<'a> {
    task: &'a str,
    stratum: &'a str,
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
}

#[derive(Clone, Debug, Serialize)]
pub struct Contrast {
    #[serde(flatten)]
    pub comparison: Comparison,
    pub pairs: usize,
    pub tasks: usize,
    /// Pairs in which only A passed; for another endpoint, tasks in which A used less.
    pub only_a: usize,
    pub only_b: usize,
    /// B less A.
    pub difference: Option<Estimate>,
    pub test: &'static str,
    pub p: f64,
    /// Only for a registered test.
    pub p_holm: Option<f64>,
}

fn measure(trial: &Trial, endpoint: Endpoint) -> Option<f64> {
    match endpoint {
        Endpoint::Passed => Some(trial.passed().into()),
        Endpoint::Steps => Some(trial.steps.len() as f64),
        Endpoint::Tokens => trial.tokens(),
        Endpoint::Seconds => Some(trial.seconds()),
    }
}

impl<'a> Pairs<'a> {
    pub fn of(frozen: &'a Frozen, episodes: &'a Episodes) -> Self {
        let (plan, names) = (&frozen.plan, || frozen.arms.iter().map(|arm| arm.settings.name.as_str()));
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
        for (task, repeat) in frozen.tasks.iter().flat_map(|task| (0..plan.repeats).map(move |repeat| (task, repeat))) {
            let trials: BTreeMap<&str, &TrialRow> = names()
                .filter_map(|arm| {
                    Some((arm, episodes.settled(&task.id, repeat, arm, plan.incomplete_pairs.retries())?))
                })
                .collect();
            let errors: Vec<&TrialRow> = trials.values().copied().filter(|row| row.trial.outcome.is_error()).collect();
            errors.iter().for_each(|row| *pairs.errors_by_arm.entry(row.arm.clone()).or_default() += 1);
            if trials.len() < frozen.arms.len() {
                pairs.not_run += 1;
            } else if errors.is_empty() {
                pairs.split += usize::from(
                    trials.values().map(|row| row.start).min() != trials.values().map(|row| row.start).max(),
                );
                pairs.included.push(Pair { task: &task.id, stratum: &task.stratum, trials });
            } else {
                pairs.excluded += 1;
            }
        }
        pairs
    }

    /// The included pairs of a stratum, task by task.
    fn by_task(&self, stratum: &'a str) -> impl Iterator<Item = &[Pair<'a>]> {
        self.included.chunk_by(|a, b| a.task == b.task).filter(move |repeats| repeats[0].stratum == stratum)
    }

    pub fn result(&self, arm: &str, stratum: &str) -> ArmResult {
        let by_task: Vec<Vec<&Trial>> =
            self.by_task(stratum).map(|pairs| pairs.iter().map(|pair| &pair.trials[arm].trial).collect()).collect();
        let trials = || by_task.iter().flatten();
        let mean_of = |endpoint| mean(trials().map(|trial| measure(trial, endpoint)).collect::<Option<Vec<_>>>()?);
        let mut outcomes = BTreeMap::new();
        trials().for_each(|trial| *outcomes.entry(trial.outcome.to_string()).or_default() += 1);
        ArmResult {
            arm: arm.into(),
            stratum: stratum.into(),
            passed: Rate::clustered(
                by_task.iter().map(|trials| (trials.iter().filter(|trial| trial.passed()).count(), trials.len())),
            ),
            missing: self.frozen.tasks.iter().filter(|task| task.stratum == stratum).count() * self.frozen.plan.repeats
                - trials().count(),
            outcomes,
            mean_steps: mean_of(Endpoint::Steps),
            mean_tokens: mean_of(Endpoint::Tokens),
            mean_seconds: mean_of(Endpoint::Seconds),
        }
    }

    pub fn contrast(&self, comparison: &Comparison) -> Contrast {
        let Comparison { arms: [a, b], stratum, endpoint } = comparison;
        let values = |pair: &Pair<'_>| {
            Some((measure(&pair.trials[&**a].trial, *endpoint)?, measure(&pair.trials[&**b].trial, *endpoint)?))
        };
        let by_task: Vec<Vec<(f64, f64)>> = self
            .by_task(stratum)
            .map(|pairs| pairs.iter().filter_map(values).collect::<Vec<_>>())
            .filter(|pairs| !pairs.is_empty())
            .collect();
        let (counts, difference, test): (Vec<PairCounts>, _, _) = if *endpoint == Endpoint::Passed {
            let counts: Vec<_> =
                by_task.iter().map(|pairs| PairCounts::of(pairs.iter().map(|&(a, b)| (a == 1.0, b == 1.0)))).collect();
            let difference = clustered_difference(&counts);
            (
                counts,
                difference,
                if self.frozen.plan.repeats == 1 { "exact McNemar" } else { "exact sign flip by task" },
            )
        } else {
            let gaps: Vec<Vec<f64>> = by_task.iter().map(|pairs| pairs.iter().map(|(a, b)| b - a).collect()).collect();
            let signs =
                gaps.iter().map(|gaps| gaps.iter().sum::<f64>()).map(|gap| PairCounts::of([(gap > 0.0, gap < 0.0)]));
            (signs.collect(), bootstrap_mean(&gaps, self.frozen.plan.seed), "exact sign test by task")
        };
        Contrast {
            comparison: comparison.clone(),
            pairs: by_task.iter().map(Vec::len).sum(),
            tasks: by_task.len(),
            only_a: counts.iter().map(|task| task.only_a).sum(),
            only_b: counts.iter().map(|task| task.only_b).sum(),
            p: sign_flip_p(&counts),
            p_holm: None,
            difference,
            test,
        }
    }
}
