//! Applies a plan's own rules to its trials.

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::finding::{Code, Finding, Stage};
use optotype_base::keywords;
use optotype_stats::holm;
use serde::Serialize;

use super::arms::{ArmResult, Pairs};
use super::confirmatory::{design_has_changed, shortfalls};
use super::contrast::Contrast;
use super::own_agents;
use super::own_agents::SentByArm;
use super::rules::{Judged, judge};
use super::treatment::Treatments;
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

keywords! {
    pub enum Standing {
        Decided = "decided",
        NoVerdict = "no verdict",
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
    /// The run is the registered, committed, whole and first attempt, whatever its `status`.
    pub confirmatory: bool,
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
            return verdict.voided_by(changed_design());
        }
        verdict
    }

    fn by_stored_design(run: &StoredExperiment) -> Self {
        let StoredExperiment {
            setup, episodes, ..
        } = run;
        let frozen = &setup.frozen;
        let plan = &frozen.plan;
        let pairs = Pairs::of(frozen, episodes);
        let tests = registered_tests(plan, &pairs);
        let gates = judge_all(&plan.gate, plan, &pairs, &tests);
        let mut decisions = judge_all(&plan.decision, plan, &pairs, &tests);
        let deciding = decisions
            .iter()
            .find(|decision| decision.holds != Some(false));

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
            }
        }
        let shortfalls = shortfalls(run);
        let confirmatory = shortfalls.is_empty();
        findings.extend(shortfalls);
        findings.extend(own_agents::unverified(&sent));
        findings.extend(tried_again(episodes));
        findings.extend(split_pairs(&pairs));
        findings.extend(thinking::dropped_by_arm(&episodes.rows));
        findings.extend(episodes.damaged_ledger.as_ref().map(unreadable_attempts));

        let mut predictions = Vec::new();
        if is_judged {
            predictions = judge_all(&plan.prediction, plan, &pairs, &tests);
        } else {
            // With no verdict, a decision that happens to hold would only be mistaken for one.
            decisions.clear();
        }
        let evidence = episodes.evidence.as_ref();
        Self {
            status,
            verdict,
            exploratory: setup.is_exploratory(),
            confirmatory,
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
            descriptive: untested_contrasts(frozen, &pairs, &tests),
            sent,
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

fn registered_tests(plan: &Plan, pairs: &Pairs<'_>) -> Vec<Contrast> {
    let planned = plan.tests();
    let mut tests: Vec<Contrast> = planned.iter().map(|test| pairs.contrast(test)).collect();
    let p_values: Vec<f64> = tests.iter().map(|test| test.p).collect();
    for (test, adjusted) in tests.iter_mut().zip(holm(&p_values)) {
        test.p_holm = Some(adjusted);
    }
    tests
}

fn judge_all(claims: &[Claim], plan: &Plan, pairs: &Pairs<'_>, tests: &[Contrast]) -> Vec<Judged> {
    let judged = claims.iter().map(|claim| judge(claim, plan, pairs, tests));
    judged.collect()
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

fn untested_contrasts(frozen: &Frozen, pairs: &Pairs<'_>, tests: &[Contrast]) -> Vec<Contrast> {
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
                contrasts.push(pairs.contrast(&comparison));
            }
        }
    }
    contrasts
}

fn models_that_answered(episodes: &Episodes) -> BTreeSet<String> {
    let replies = episodes.rows.iter().flat_map(|row| row.trial.replies());
    replies.filter_map(|reply| reply.model.clone()).collect()
}

fn changed_design() -> Finding {
    Finding::fault(
        Code::DesignChanged,
        Stage::Analysis,
        "The design in run.json is not the one that was registered, so there is no verdict.",
        "Restore run.json from a copy or from version control.",
    )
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
    let counts = by_arm
        .iter()
        .map(|(arm, trials)| format!("{trials} in arm {arm}"));
    let message = format!(
        "Trials that ended in an error before a model was known to have answered were run again \
         on resuming: {}.",
        Vec::from_iter(counts).join(", ")
    );
    let fix = "This matters only if those errors were the agent's own doing; \
               trials.jsonl holds each.";
    (!by_arm.is_empty()).then(|| Finding::note(Code::TriedAgain, Stage::Analysis, message, fix))
}

fn split_pairs(pairs: &Pairs<'_>) -> Option<Finding> {
    if pairs.split == 0 {
        return None;
    }
    let message = format!(
        "{} pairs were interrupted between their arms, which therefore did not run back to back.",
        pairs.split
    );
    let fix = "This matters only if the model or the site drifts.";
    Some(Finding::note(
        Code::SplitPairs,
        Stage::Analysis,
        message,
        fix,
    ))
}

fn unreadable_attempts(ledger: &DamagedLedger) -> Finding {
    let named = ledger.lines.iter().take(MOST_LINES_NAMED);
    let mut numbers: Vec<String> = named.map(usize::to_string).collect();
    if ledger.lines.len() > MOST_LINES_NAMED {
        numbers.push("...".into());
    }
    let message = format!(
        "{}, beside the plan, cannot be read at {} {}, so the list of attempts may lack some.",
        ledger.file_name,
        if numbers.len() == 1 { "line" } else { "lines" },
        numbers.join(", ")
    );
    let fix = "If a merge left conflict markers, delete them and keep the rows of both sides. \
               Otherwise restore the file from version control, or upgrade optotype.";
    Finding::note(Code::AttemptsUnreadable, Stage::Analysis, message, fix)
}

/// A reason that there can be no verdict.
struct Obstacle {
    status: Standing,
    finding: Finding,
}

impl Obstacle {
    fn fault(status: Standing, code: Code, message: String, fix: &str) -> Self {
        let finding = Finding::fault(code, Stage::Analysis, message, fix);
        Self { status, finding }
    }

    fn doubt(status: Standing, code: Code, message: String, fix: &str) -> Self {
        let finding = Finding::inconclusive(code, Stage::Analysis, message, fix);
        Self { status, finding }
    }

    /// The run is sound, and only too small.
    fn is_only_imprecision(&self) -> bool {
        self.finding.kind == Code::IntervalCannotDecide
    }
}

fn failed_treatment(frozen: &Frozen, episodes: &Episodes) -> Option<Obstacle> {
    let treatments = Treatments::of(frozen);
    let mut rows = episodes.rows.iter();
    let problem = match frozen.identical_arms() {
        Some([a, b]) => format!("arms {a} and {b} deliver the same image"),
        None => rows.find_map(|row| treatments.violation(episodes, row))?,
    };
    Some(no_verdict_for(&problem))
}

fn no_verdict_for(problem: &str) -> Obstacle {
    Obstacle::fault(
        Standing::NoVerdict,
        Code::TreatmentFailed,
        format!("A treatment check failed, so there is no verdict: {problem}."),
        "Correct the task or the path, and register again.",
    )
}

fn missing_pairs(plan: &Plan, pairs: &Pairs<'_>, episodes: &Episodes) -> Option<Obstacle> {
    if pairs.not_run > 0 {
        let halt = episodes.halt.as_deref();
        let message = format!(
            "{} of {} pairs have not been run: {}",
            pairs.not_run,
            pairs.planned,
            halt.unwrap_or("the run was interrupted")
        );
        return Some(Obstacle::doubt(
            Standing::Unfinished,
            Code::Incomplete,
            message,
            "Run the same command again to resume.",
        ));
    }
    // Dividing keeps a share that equals the limit equal to it; 0.58 times 50 is less than 29.
    let share_excluded = pairs.excluded as f64 / pairs.planned as f64;
    if pairs.excluded == pairs.planned || share_excluded > plan.max_excluded {
        return Some(too_many_excluded(pairs, "more than the plan allows"));
    }
    None
}

fn failed_gate(gates: &[Judged]) -> Option<Obstacle> {
    let gate = gates.iter().find(|gate| gate.holds == Some(false))?;
    let message = format!(
        "The gate \"{}\" failed ({}), so this run says nothing about the hypothesis.",
        gate.name, gate.evidence
    );
    Some(Obstacle::fault(
        Standing::InstrumentInvalid,
        Code::GateFailed,
        message,
        "Read the failed trials in the report.",
    ))
}

/// A gate, or the deciding rule, that neither holds nor fails.
fn open_claim(gates: &[Judged], deciding: Option<&Judged>, pairs: &Pairs<'_>) -> Option<Obstacle> {
    let mut claims = gates.iter().chain(deciding);
    let open = claims.find(|claim| claim.holds.is_none())?;
    if !open.open_by_interval && pairs.excluded == 0 {
        let message = format!(
            "Some trials did not record what \"{}\" is about, and they could tip it either way.",
            open.name
        );
        return Some(Obstacle::doubt(
            Standing::Inconclusive,
            Code::TooManyExclusions,
            message,
            "Have every command print its `steps` and `tokens`, or count tokens with --forward.",
        ));
    }
    if !open.open_by_interval {
        let why = format!("and they could tip \"{}\" either way", open.name);
        return Some(too_many_excluded(pairs, &why));
    }
    let message = format!(
        "The data cannot decide \"{}\" either way ({}).",
        open.name, open.evidence
    );
    Some(Obstacle::doubt(
        Standing::Inconclusive,
        Code::IntervalCannotDecide,
        message,
        "Register a plan with more tasks.",
    ))
}

fn too_many_excluded(pairs: &Pairs<'_>, why: &str) -> Obstacle {
    let kinds = if pairs.has_commands() {
        "errors"
    } else {
        "transport or device errors"
    };
    let message = format!(
        "{} of {} pairs were excluded for {kinds}, {why}.",
        pairs.excluded, pairs.planned
    );
    let fix = if pairs.false_starts > 0 {
        "Put the errors right and run the same command again, which tries again the trials that \
         no model answered."
    } else {
        "Put the errors right and run the plan into a new folder."
    };
    Obstacle::doubt(
        Standing::Inconclusive,
        Code::TooManyExclusions,
        message,
        fix,
    )
}
