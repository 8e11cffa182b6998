//! Applies a plan's own rules to its trials.

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::finding::{Code, Finding, Stage};
use optotype_base::keywords;
use optotype_stats::holm;
use serde::Serialize;

use crate::analysis::arms::{ArmResult, Pairs};
use crate::analysis::contrast::Contrast;
use crate::analysis::rules::{Judged, judge};
use crate::analysis::treatment::violation;
use crate::schema::condition::{Claim, Comparison};
use crate::schema::episodes::{Episodes, ExperimentSetup};
use crate::schema::plan::Plan;
use crate::schema::registration::{PlanAttempt, Stamp};

keywords! {
    pub enum Standing {
        Decided = "decided",
        TreatmentFailed = "no verdict",
        Unfinished = "unfinished",
        InstrumentInvalid = "instrument invalid",
        Inconclusive = "inconclusive",
    }
}

#[derive(Serialize)]
pub struct Verdict {
    pub status: Standing,
    /// The name of the decision that held; null unless `status` is `decided`.
    pub verdict: Option<String>,
    pub exploratory: bool,
    /// The agent did not open the page and had one step, so no loop was exercised.
    pub one_step: bool,
    pub plan: String,
    pub hypothesis: String,
    pub registration: Option<Stamp>,
    pub answered_by: BTreeSet<String>,
    pub browser: String,
    pub pairs: usize,
    pub excluded: usize,
    pub exclusions_by_arm: BTreeMap<String, usize>,
    pub arms: Vec<ArmResult>,
    /// The registered tests, primary first.
    pub tests: Vec<Contrast>,
    /// The primary arms on every other endpoint and stratum. These decide nothing.
    pub descriptive: Vec<Contrast>,
    pub gates: Vec<Judged>,
    pub decisions: Vec<Judged>,
    pub predictions: Vec<Judged>,
    pub attempts: Vec<PlanAttempt>,
    pub findings: Vec<Finding>,
}

impl Verdict {
    pub fn of(setup: &ExperimentSetup, episodes: &Episodes) -> Self {
        let (frozen, plan) = (&setup.frozen, &setup.frozen.plan);
        let pairs = Pairs::of(frozen, episodes);
        let mut tests: Vec<Contrast> = plan
            .tests()
            .iter()
            .map(|test| pairs.contrast(test))
            .collect();
        let adjusted = holm(&tests.iter().map(|test| test.p).collect::<Vec<_>>());
        tests
            .iter_mut()
            .zip(adjusted)
            .for_each(|(test, p)| test.p_holm = Some(p));
        let judge = |claims: &[Claim]| {
            claims
                .iter()
                .map(|claim| judge(claim, plan, &pairs, &tests))
                .collect::<Vec<_>>()
        };
        let (gates, decisions) = (judge(&plan.gate), judge(&plan.decision));

        let same_arms = frozen
            .identical_arms()
            .map(|[a, b]| format!("arms {a} and {b} deliver the same image"));
        let violations: Vec<String> = same_arms
            .into_iter()
            .chain(
                episodes
                    .rows
                    .iter()
                    .filter_map(|row| violation(frozen, episodes, row)),
            )
            .collect();
        let deciding = decisions
            .iter()
            .find(|decision| decision.holds != Some(false));
        let obstacle = obstacle(&violations, &pairs, episodes, plan, &gates, deciding);
        let status = obstacle
            .as_ref()
            .map_or(Standing::Decided, |(status, _)| *status);
        let decided = status == Standing::Decided;
        let is_judged = decided
            || obstacle
                .as_ref()
                .is_some_and(|(_, finding)| finding.kind == Code::IntervalCannotDecide);

        let strata: BTreeSet<&str> = frozen
            .tasks
            .iter()
            .map(|task| task.stratum.as_str())
            .collect();
        let others = strata.iter().flat_map(|&stratum| {
            frozen.endpoints().iter().map(move |&endpoint| Comparison {
                arms: plan.primary.arms.clone(),
                stratum: stratum.into(),
                endpoint,
            })
        });
        let split = format!(
            "{} pairs were interrupted between their arms, which therefore did not run back to back.",
            pairs.split
        );
        let split = (pairs.split > 0).then(|| {
            Finding::note(
                Code::SplitPairs,
                Stage::Analysis,
                split,
                "This matters only if the model or the site drifts.",
            )
        });
        Self {
            status,
            verdict: decided.then(|| {
                deciding
                    .map_or(&plan.otherwise, |decision| &decision.name)
                    .clone()
            }),
            exploratory: setup.registration.is_none(),
            one_step: plan.rules.max_steps == 1 && !plan.rules.agent_opens_page,
            plan: setup.plan.clone(),
            hypothesis: plan.hypothesis.clone(),
            registration: setup.registration.clone(),
            answered_by: episodes
                .rows
                .iter()
                .flat_map(|row| row.trial.replies())
                .filter_map(|reply| reply.model.clone())
                .collect(),
            browser: episodes.browser.clone(),
            pairs: pairs.planned - pairs.not_run - pairs.excluded,
            excluded: pairs.excluded,
            exclusions_by_arm: pairs.errors_by_arm.clone(),
            arms: strata
                .iter()
                .flat_map(|stratum| plan.arm.iter().map(|arm| pairs.result(&arm.name, stratum)))
                .collect(),
            descriptive: others
                .filter(|other| !tests.iter().any(|test| test.comparison.is_same_test(other)))
                .map(|other| pairs.contrast(&other))
                .collect(),
            // With no verdict, a decision that happens to hold would only be mistaken for one.
            predictions: if is_judged {
                judge(&plan.prediction)
            } else {
                Vec::new()
            },
            decisions: if is_judged { decisions } else { Vec::new() },
            attempts: episodes.attempts.clone(),
            findings: obstacle
                .map(|(_, finding)| finding)
                .into_iter()
                .chain(split)
                .collect(),
            gates,
            tests,
        }
    }

    /// The verdict, or why there is none.
    pub fn outcome(&self) -> String {
        self.verdict
            .clone()
            .unwrap_or_else(|| self.status.to_string())
    }
}

/// The first reason that there can be no verdict.
fn obstacle(
    violations: &[String],
    pairs: &Pairs<'_>,
    episodes: &Episodes,
    plan: &Plan,
    gates: &[Judged],
    deciding: Option<&Judged>,
) -> Option<(Standing, Finding)> {
    let too_many_lost = |what: String| {
        let message = format!(
            "{} of {} pairs were excluded for transport or device errors, {what}.",
            pairs.excluded, pairs.planned
        );
        (
            Standing::Inconclusive,
            Finding::inconclusive(
                Code::TooManyExclusions,
                Stage::Analysis,
                message,
                "Put the errors right and run the plan into a new folder.",
            ),
        )
    };
    if let Some(first) = violations.first() {
        let message = format!("A treatment check failed, so there is no verdict: {first}.");
        return Some((
            Standing::TreatmentFailed,
            Finding::fault(
                Code::TreatmentFailed,
                Stage::Analysis,
                message,
                "Correct the task or the path, and register again.",
            ),
        ));
    }
    if pairs.not_run > 0 {
        let cause = episodes
            .halt
            .as_deref()
            .unwrap_or("the run was interrupted");
        let message = format!(
            "{} of {} pairs have not been run: {cause}",
            pairs.not_run, pairs.planned
        );
        return Some((
            Standing::Unfinished,
            Finding::inconclusive(
                Code::Incomplete,
                Stage::Analysis,
                message,
                "Run the same command again to resume.",
            ),
        ));
    }
    if pairs.excluded == pairs.planned
        || pairs.excluded as f64 > plan.max_excluded * pairs.planned as f64
    {
        return Some(too_many_lost("more than the plan allows".into()));
    }
    if let Some(gate) = gates.iter().find(|gate| gate.holds == Some(false)) {
        let message = format!(
            "The gate \"{}\" failed ({}), so this run says nothing about the hypothesis.",
            gate.name, gate.evidence
        );
        return Some((
            Standing::InstrumentInvalid,
            Finding::fault(
                Code::GateFailed,
                Stage::Analysis,
                message,
                "Read the failed trials in the report.",
            ),
        ));
    }
    let open = gates
        .iter()
        .chain(deciding)
        .find(|claim| claim.holds.is_none())?;
    if open.open_by_interval {
        let message = format!(
            "The data cannot decide \"{}\" either way ({}).",
            open.name, open.evidence
        );
        return Some((
            Standing::Inconclusive,
            Finding::inconclusive(
                Code::IntervalCannotDecide,
                Stage::Analysis,
                message,
                "Register a plan with more tasks.",
            ),
        ));
    }
    Some(too_many_lost(format!(
        "and they could tip \"{}\" either way",
        open.name
    )))
}
