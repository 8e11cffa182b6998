//! Applies a plan's own rules to its trials.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;

use optotype_base::finding::{Finding, finding};
use optotype_stats::holm;
use serde::Serialize;

use super::arms::{ArmResult, Pairs};
use super::confirmatory::{design_has_changed, shortfalls};
use super::contrast::Contrast;
use super::familiarity::familiar_site;
use super::flips::{Flip, flips};
pub use super::obstacles::Standing;
use super::obstacles::{
    DesignChanged, Obstacle, failed_gate, failed_treatment, missing_pairs, no_verdict_for,
    open_claim,
};
use super::own_agents;
use super::own_agents::SentByArm;
use super::rules::{Judged, judge};
use super::spending::{ArmSpending, several_models, spending};
use super::stopping::Stop;
use crate::agent::rows::attempts::PlanAttempt;
use crate::agent::rows::episodes::{DamagedLedger, Episodes, TrialRow};
use crate::agent::rows::evidence::Evidence;
use crate::agent::thinking;
use crate::editions::Edition;
use crate::experiment::plan::Plan;
use crate::experiment::plan::condition::{Claim, Comparison};
use crate::experiment::registration::{Frozen, Stamp};
use crate::experiment::stored::StoredExperiment;

const MOST_LINES_NAMED: usize = 20;

finding! {
    /// The verdict is a decision that the plan marks with `fail = true`, so the build fails. The
    /// report shows the trials.
    DecisionFailed<'a>(decision: &'a Judged) = "decision_failed", Fault at Analysis;
    message("The verdict is \"{}\" ({}), which fails the build.", decision.name, decision.evidence);
    fix("Read the failed trials in the report, mend the change, and run the gate again.");

    /// Trials that ended in an error before a model was known to have answered were run again on
    /// resuming. That matters only if the errors were the agent's own doing. `trials.jsonl` has each.
    TriedAgain<'a>(by_arm: BTreeMap<&'a str, usize>) = "tried_again", Note at Analysis;
    let counts = by_arm.iter().map(|(arm, trials)| format!("{trials} in arm {arm}"));
    message("Trials that ended in an error before a model was known to have answered were run \
             again on resuming: {}.", Vec::from_iter(counts).join(", "));
    fix("This matters only if those errors were the agent's own doing; trials.jsonl holds each.");

    /// Some pairs were interrupted between their arms. That matters only if the model or the site
    /// drifts.
    SplitPairs(pairs: usize) = "split_pairs", Note at Analysis;
    message("{pairs} pairs were interrupted between their arms, \
             which therefore did not run back to back.");
    fix("This matters only if the model or the site drifts.");

    /// Some lines of `PLAN.attempts.jsonl` cannot be read, and were passed over. After a merge,
    /// delete the conflict markers and keep the rows of both sides.
    AttemptsUnreadable<'a>(ledger: &'a DamagedLedger) = "attempts_unreadable", Note at Analysis;
    let named = ledger.lines.iter().take(MOST_LINES_NAMED).map(usize::to_string);
    let more = if ledger.lines.len() > MOST_LINES_NAMED { ", ..." } else { "" };
    let lines = if ledger.lines.len() == 1 { "line" } else { "lines" };
    message("{}, beside the plan, cannot be read at {lines} {}{more}, so the list of attempts may \
             lack some.", ledger.file_name, Vec::from_iter(named).join(", "));
    fix("If a merge left conflict markers, delete them and keep the rows of both sides. \
         Otherwise restore the file from version control, or upgrade optotype.");
}

#[derive(Serialize)]
pub struct Verdict {
    pub status: Standing,
    /// The name of the decision that held; null unless `status` is `decided`.
    pub verdict: Option<String>,
    pub exploratory: bool,
    /// The run is the registered, committed, whole and first attempt, whatever its `status`.
    pub confirmatory: bool,
    /// One of the plan's decisions has `fail = true`. Such a run is never confirmatory.
    #[serde(skip_serializing_if = "Not::not")]
    pub gates_a_build: bool,
    /// Absent unless the run stopped early.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stop>,
    /// The agent did not open the page and had one step, so no loop was exercised.
    pub one_step: bool,
    pub plan: String,
    pub hypothesis: String,
    pub registration: Option<Stamp>,
    /// The commit that held the registration before the first trial.
    pub commit: Option<String>,
    pub answered_by: BTreeSet<String>,
    /// Where the hosted models were reached.
    pub hosts: BTreeSet<String>,
    pub browser: String,
    pub pairs: usize,
    pub excluded: usize,
    pub exclusions_by_arm: BTreeMap<String, usize>,
    pub arms: Vec<ArmResult>,
    /// For the arms that are commands.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sent: Vec<SentByArm>,
    pub spending: Vec<ArmSpending>,
    pub flips: Vec<Flip>,
    /// The registered tests, primary first.
    pub tests: Vec<Contrast>,
    /// The primary arms on every other endpoint and stratum. These decide nothing.
    pub descriptive: Vec<Contrast>,
    pub gates: Vec<Judged>,
    pub decisions: Vec<Judged>,
    pub predictions: Vec<Judged>,
    pub attempts: Vec<PlanAttempt>,
    pub findings: Vec<Finding>,
    pub edition: Edition,
    /// Trials that are still to be run could change it.
    #[serde(skip)]
    pub is_resumable: bool,
}

impl Verdict {
    pub fn of(run: &StoredExperiment) -> Self {
        let verdict = Self::by_stored_design(run);
        if design_has_changed(run) {
            return verdict.voided_by(DesignChanged.raise());
        }
        verdict
    }

    fn by_stored_design(run: &StoredExperiment) -> Self {
        let StoredExperiment {
            setup, episodes, ..
        } = run;
        let frozen = &setup.frozen;
        let plan = &frozen.plan;
        let mut pairs = Pairs::of(frozen, episodes);
        let stop = Stop::of(frozen, &pairs);
        let stop = stop.as_ref();
        pairs.forgo(stop.map_or(0, |stop| stop.pairs_saved));
        let tests = registered_tests(plan, &pairs, stop);
        let judge_all = |claims: &[Claim]| {
            Vec::from_iter(
                claims
                    .iter()
                    .map(|it| judge(it, plan, &pairs, &tests, stop)),
            )
        };
        let gates = judge_all(&plan.gate);
        let mut decisions = judge_all(&plan.decision);
        let place = decisions.iter().position(|it| it.holds != Some(false));
        let deciding = place.map(|place| &decisions[place]);

        let sent = own_agents::sent_by_arm(frozen, episodes);
        // Until every pair has been run, the arms may yet come to differ.
        let alike = (pairs.not_run == 0).then(|| own_agents::treated_alike(frozen, &sent));
        let obstacle = failed_treatment(frozen, episodes)
            .or_else(|| alike.flatten().map(|problem| no_verdict_for(&problem)))
            .or_else(|| missing_pairs(plan, &pairs, episodes))
            .or_else(|| failed_gate(&gates))
            .or_else(|| open_claim(&gates, deciding, &pairs));
        let mut status = Standing::Decided;
        let mut verdict = None;
        let mut findings = Vec::new();
        let is_judged = obstacle.as_ref().is_none_or(Obstacle::is_only_imprecision);
        match obstacle {
            Some(obstacle) => {
                status = obstacle.status;
                findings.push(obstacle.finding);
            }
            None => {
                let name = deciding.map_or(&plan.otherwise, |decision| &decision.name);
                verdict = Some(name.clone());
                let failing = place.filter(|&place| plan.decision[place].fail);
                findings.extend(failing.map(|place| DecisionFailed(&decisions[place]).raise()));
            }
        }
        let shortfalls = shortfalls(run);
        let gates_a_build = plan.gates_a_build();
        let confirmatory = shortfalls.is_empty() && !gates_a_build;
        findings.extend(shortfalls);
        // A gate's arms differ in their code, and need not say what they send.
        if !gates_a_build || plan.arm.iter().any(|arm| arm.path.is_some()) {
            findings.extend(own_agents::unverified(&sent));
        }
        let spending = spending(run);
        findings.extend(several_models(&spending));
        findings.extend(familiar_site(frozen, episodes));
        findings.extend(tried_again(episodes));
        findings.extend((pairs.split > 0).then(|| SplitPairs(pairs.split).raise()));
        findings.extend(thinking::dropped_by_arm(&episodes.rows));
        let damaged_ledger = episodes.damaged_ledger.as_ref();
        findings.extend(damaged_ledger.map(|ledger| AttemptsUnreadable(ledger).raise()));

        let mut predictions = Vec::new();
        if is_judged {
            predictions = judge_all(&plan.prediction);
        } else {
            // With no verdict, a decision that happens to hold would only be mistaken for one.
            decisions.clear();
        }
        let evidence = episodes.evidence.as_ref();
        Self {
            status,
            verdict,
            exploratory: setup.is_exploratory() && !gates_a_build,
            confirmatory,
            gates_a_build,
            stopped: stop.cloned(),
            one_step: plan.runs_our_loop()
                && plan.rules.max_steps == 1
                && !plan.rules.agent_opens_page,
            plan: setup.plan.clone(),
            hypothesis: plan.hypothesis.clone(),
            registration: setup.registration.clone(),
            commit: evidence.and_then(Evidence::commit).map(str::to_owned),
            answered_by: models_that_answered(episodes),
            hosts: episodes.hosts.clone(),
            browser: episodes.browser.clone(),
            pairs: pairs.planned - pairs.not_run - pairs.excluded,
            excluded: pairs.excluded,
            exclusions_by_arm: pairs.errors_by_arm.clone(),
            arms: arm_results(frozen, &pairs),
            descriptive: untested_contrasts(frozen, &pairs, &tests, stop),
            sent,
            spending,
            flips: flips(frozen, episodes),
            tests,
            gates,
            decisions,
            predictions,
            attempts: episodes.attempts.clone(),
            findings,
            edition: frozen.edition,
            is_resumable: status == Standing::Unfinished
                || (status == Standing::Inconclusive && pairs.false_starts > 0),
        }
    }

    /// Rules that nobody registered must not be shown as if they had been.
    fn voided_by(self, finding: Finding) -> Self {
        Self {
            status: Standing::NoVerdict,
            verdict: None,
            confirmatory: false,
            is_resumable: false,
            tests: Vec::new(),
            gates: Vec::new(),
            decisions: Vec::new(),
            predictions: Vec::new(),
            findings: vec![finding],
            ..self
        }
    }

    /// The verdict, or why there is none.
    pub fn outcome(&self) -> String {
        self.verdict
            .clone()
            .unwrap_or_else(|| self.status.to_string())
    }
}

fn contrast(comparison: &Comparison, pairs: &Pairs<'_>, stop: Option<&Stop>) -> Contrast {
    let mut contrast = pairs.contrast(comparison);
    if stop.is_some_and(|stop| stop.stratum == comparison.stratum) {
        contrast.mark_stopped();
    }
    contrast
}

fn registered_tests(plan: &Plan, pairs: &Pairs<'_>, stop: Option<&Stop>) -> Vec<Contrast> {
    let planned = plan.tests();
    let mut tests: Vec<Contrast> = planned
        .iter()
        .map(|test| contrast(test, pairs, stop))
        .collect();
    let counted_p = |test: &Contrast| if test.is_cut_short() { 1.0 } else { test.p };
    let p_values: Vec<f64> = tests.iter().map(counted_p).collect();
    for (test, adjusted) in tests.iter_mut().zip(holm(&p_values)) {
        test.p_holm = Some(adjusted);
    }
    tests
}

fn arm_results(frozen: &Frozen, pairs: &Pairs<'_>) -> Vec<ArmResult> {
    let mut results = Vec::new();
    for stratum in frozen.strata() {
        for arm in &frozen.plan.arm {
            results.push(pairs.result(&arm.name, stratum));
        }
    }
    results
}

fn untested_contrasts(
    frozen: &Frozen,
    pairs: &Pairs<'_>,
    tests: &[Contrast],
    stop: Option<&Stop>,
) -> Vec<Contrast> {
    let mut contrasts = Vec::new();
    for stratum in frozen.strata() {
        for &endpoint in frozen.endpoints() {
            let comparison = Comparison {
                arms: frozen.plan.primary.arms.clone(),
                stratum: stratum.into(),
                endpoint,
            };
            let is_tested = tests
                .iter()
                .any(|test| test.comparison.is_same_test(&comparison));
            if !is_tested {
                contrasts.push(contrast(&comparison, pairs, stop));
            }
        }
    }
    contrasts
}

fn models_that_answered(episodes: &Episodes) -> BTreeSet<String> {
    let replies = episodes.rows.iter().flat_map(|row| row.trial.replies());
    replies.filter_map(|reply| reply.model.clone()).collect()
}

/// An unseen crash may have come after a model's answers, so a reader should know of each.
fn tried_again(episodes: &Episodes) -> Option<Finding> {
    let mut by_arm = BTreeMap::<&str, usize>::new();
    for (slot, tries) in episodes.tries() {
        let is_lost = |row: &TrialRow| row.false_start && row.trial.outcome.is_lost();
        let mut in_turn = tries.windows(2);
        if in_turn.any(|two| is_lost(two[0]) && two[0].start < two[1].start) {
            *by_arm.entry(slot.arm).or_default() += 1;
        }
    }
    (!by_arm.is_empty()).then(|| TriedAgain(by_arm).raise())
}
