//! The reasons that a run can have no verdict.

use optotype_base::finding::{Finding, finding};
use optotype_base::keywords;

use super::arms::Pairs;
use super::rules::Judged;
use super::treatment::Treatments;
use crate::agent::rows::episodes::Episodes;
use crate::experiment::plan::Plan;
use crate::experiment::registration::Frozen;

finding! {
    /// The design in `run.json` no longer matches its registration, so there is no verdict. Restore
    /// the file from a copy or from version control.
    pub DesignChanged = "design_changed", Fault at Analysis;
    message("The design in run.json is not the one that was registered, so there is no verdict.");
    fix("Restore run.json from a copy or from version control.");

    /// An arm did not deliver what the plan says, or two arms delivered the same. There is no
    /// verdict. Correct the task or the path, and register again.
    TreatmentFailed<'a>(problem: &'a str) = "treatment_failed", Fault at Analysis;
    message("A treatment check failed, so there is no verdict: {problem}.");
    fix("Correct the task or the path, and register again.");

    /// One of the plan's gates failed, so the run says nothing about the hypothesis. Read the failed
    /// trials in the report.
    GateFailed<'a>(gate: &'a Judged) = "gate_failed", Fault at Analysis;
    message("The gate \"{}\" failed ({}), so this run says nothing about the hypothesis.",
            gate.name, gate.evidence);
    fix("Read the failed trials in the report.");

    /// A gate or the deciding rule neither holds nor fails within its interval. The run is sound,
    /// and too small. Register a plan with more tasks.
    IntervalCannotDecide<'a>(claim: &'a Judged)
        = "interval_cannot_decide", Inconclusive at Analysis;
    message("The data cannot decide \"{}\" either way ({}).", claim.name, claim.evidence);
    fix("Register a plan with more tasks.");

    /// More pairs were lost to errors than `max_excluded` allows, or what is missing could tip a
    /// rule. Put the errors right. The same command tries again the trials that no model answered;
    /// any others need a new run folder.
    TooManyExclusions<'a>(pairs: &'a Pairs<'a>, why: &'a str)
        = "too_many_exclusions", Inconclusive at Analysis;
    let kinds = if pairs.has_commands() { "errors" } else { "transport or device errors" };
    message("{} of {} pairs were excluded for {kinds}, {why}.", pairs.excluded, pairs.planned);
    fix("Put the errors right and run {}.", if pairs.false_starts > 0 {
        "the same command again, which tries again the trials that no model answered"
    } else {
        "the plan into a new folder"
    });

    NotRecorded<'a>(claim: &'a Judged) = "too_many_exclusions", Inconclusive at Analysis;
    message("Some trials did not record what \"{}\" is about, and they could tip it either way.",
            claim.name);
    fix("Have every command print its `steps` and `tokens`, or count tokens with --forward.");

    PairsNotRun<'a>(left: usize, planned: usize, halt: Option<&'a str>, gates_a_build: bool)
        = "incomplete", Inconclusive at Analysis;
    let cause = halt.unwrap_or("the run was interrupted");
    message("{left} of {planned} pairs have not been run: {cause}");
    fix("{}", if gates_a_build {
        "Run the gate again. To keep these trials, if nothing under test has changed, add --resume."
    } else {
        "Put the cause right or raise the limit, and run the same command again to resume."
    });
}

keywords! {
    pub enum Standing {
        Decided = "decided",
        NoVerdict = "no verdict",
        Unfinished = "unfinished",
        InstrumentInvalid = "instrument invalid",
        Inconclusive = "inconclusive",
    }
}

pub struct Obstacle {
    pub status: Standing,
    pub finding: Finding,
}

impl Obstacle {
    fn new(status: Standing, finding: Finding) -> Self {
        Self { status, finding }
    }

    /// The run is sound, and only too small.
    pub fn is_only_imprecision(&self) -> bool {
        self.finding.code == IntervalCannotDecide::CODE
    }
}

pub fn failed_treatment(frozen: &Frozen, episodes: &Episodes) -> Option<Obstacle> {
    let treatments = Treatments::of(frozen);
    let mut rows = episodes.rows.iter();
    let problem = match frozen.identical_arms() {
        Some([a, b]) => format!("arms {a} and {b} deliver the same image"),
        None => rows.find_map(|row| treatments.violation(episodes, row))?,
    };
    Some(no_verdict_for(&problem))
}

pub fn no_verdict_for(problem: &str) -> Obstacle {
    Obstacle::new(Standing::NoVerdict, TreatmentFailed(problem).raise())
}

pub fn missing_pairs(plan: &Plan, pairs: &Pairs<'_>, episodes: &Episodes) -> Option<Obstacle> {
    if pairs.not_run > 0 {
        let halt = episodes.halt.as_deref();
        let finding = PairsNotRun(pairs.not_run, pairs.planned, halt, plan.gates_a_build()).raise();
        return Some(Obstacle::new(Standing::Unfinished, finding));
    }
    // Dividing keeps a share that equals the limit equal to it; 0.58 times 50 is less than 29.
    let share_excluded = pairs.excluded as f64 / pairs.planned as f64;
    if pairs.excluded == pairs.planned || share_excluded > plan.max_excluded {
        let finding = TooManyExclusions(pairs, "more than the plan allows").raise();
        return Some(Obstacle::new(Standing::Inconclusive, finding));
    }
    None
}

pub fn failed_gate(gates: &[Judged]) -> Option<Obstacle> {
    let gate = gates.iter().find(|gate| gate.holds == Some(false))?;
    let finding = GateFailed(gate).raise();
    Some(Obstacle::new(Standing::InstrumentInvalid, finding))
}

/// A gate, or the deciding rule, that neither holds nor fails.
pub fn open_claim(
    gates: &[Judged],
    deciding: Option<&Judged>,
    pairs: &Pairs<'_>,
) -> Option<Obstacle> {
    let mut claims = gates.iter().chain(deciding);
    let open = claims.find(|claim| claim.holds.is_none())?;
    let finding = if open.open_by_interval {
        IntervalCannotDecide(open).raise()
    } else if pairs.excluded == 0 {
        NotRecorded(open).raise()
    } else {
        let why = format!("and they could tip \"{}\" either way", open.name);
        TooManyExclusions(pairs, &why).raise()
    };
    Some(Obstacle::new(Standing::Inconclusive, finding))
}
