//! Whether a run was the registered, committed and first attempt that its verdict needs.

use std::collections::BTreeSet;

use optotype_base::finding::{Finding, finding};

use super::row_audit::audit_rows;
use crate::agent::rows::attempts::PlanAttempt;
use crate::agent::rows::evidence::{Commit, Evidence, NoCommit};
use crate::experiment::stored::StoredExperiment;

const MOST_ATTEMPTS_NAMED: usize = 3;
const MOST_FILES_NAMED: usize = 5;

finding! {
    /// No registration covers the run, so it is exploratory. To [confirm](verdicts.md) what it
    /// shows, register a plan with new tasks, commit it, and run it once.
    NotRegistered = "not_registered", Note at Analysis;
    message("Not confirmatory: no registration covers this run.");
    fix("To confirm what it shows, register a plan with new tasks, commit it, and run it once.");

    /// The folder does not record what was committed and tried before the first trial. The run is
    /// not confirmatory. A run from 0.1.0 has no such record, and keeps its verdict.
    NoEvidence = "no_evidence", Note at Analysis;
    message("Not confirmatory: the folder does not record whether the registration was committed, \
             or what had been tried, before the first trial.");
    fix("Runs that 0.1.0 began have no such record, so read the plan's history in git. \
         For a later run, restore events.jsonl from a copy.");

    /// The commit that was checked out at the first trial did not hold the registration. The run is
    /// not confirmatory. Commit first; once a trial has run, confirming takes new tasks.
    NotCommitted(reason: NoCommit) = "not_committed", Note at Analysis;
    let (cause, first_step) = match reason {
        NoCommit::NoGit => (
            "git was not installed, so no commit is known to have held the registration",
            "Install git and commit the registration",
        ),
        NoCommit::NoRepository => (
            "the plan was not in a git repository, so no commit held its registration",
            "Run `git init` and commit the registration",
        ),
        NoCommit::GitFailed => (
            "git could not read the repository, so no commit is known to have held \
             the registration",
            "Get `git log` to work in the plan's folder",
        ),
        NoCommit::NeverCommitted => (
            "the registration was not committed before the first trial",
            "Commit the registration",
        ),
        NoCommit::ChangedSinceCommit => (
            "the registration had changed since it was last committed",
            "Commit the new registration",
        ),
    };
    message("Not confirmatory: {cause}.");
    fix("{first_step} before the first trial. After that, confirming takes new tasks.");

    /// The same tasks, arms and model had been run in this repository, under any plan's name. The
    /// run is not confirmatory. Report the first attempt, or register a plan with new tasks.
    NotFirstAttempt(earlier: Vec<String>) = "not_first_attempt", Note at Analysis;
    message("Not confirmatory: these tasks, arms and model had been run before, in {}.",
            earlier.join("; "));
    fix("Report the first attempt, and resume it if it did not end. \
         To confirm a result, register a plan with new tasks.");

    /// A trial ran while [tracked files](verdicts.md#changed-files) differed from the run's commit.
    /// The run is not confirmatory. Commit before the first trial, and change nothing until the last.
    FilesChanged(names: Vec<String>) = "files_changed", Note at Analysis;
    let (named, others) = names.split_at(names.len().min(MOST_FILES_NAMED));
    let more = if others.is_empty() { "" } else { " and more" };
    message("Not confirmatory: tracked files that its commands could read differed from its \
             commit ({}{more}).", named.join(", "));
    fix("Commit changes before the first trial, and change nothing until the last. \
         Stop tracking any file that the commands write. \
         Once a trial has run with a change, confirming takes new tasks.");

    /// The run could not note itself in `PLAN.attempts.jsonl`, so it is not confirmatory. Make the
    /// plan's folder and that file writable, and run the same command again.
    AttemptUnlisted = "attempt_unlisted", Note at Analysis;
    message("Not confirmatory: the ledger beside the plan could not be written, so any number of \
             runs could each seem the first.");
    fix("Make the plan's folder and its ledger writable, and run the same command again.");
}

/// Whether the folder's design is other than the one that was registered.
pub fn design_has_changed(run: &StoredExperiment) -> bool {
    let claimed = run.setup.registration.as_ref().map(|stamp| &stamp.hash);
    let Some(evidence) = &run.episodes.evidence else {
        return claimed.is_some_and(|hash| *hash != run.design_hash);
    };
    let at_start = evidence.registration.as_ref().map(|found| &found.hash);
    claimed != at_start || (claimed.is_some() && evidence.design != run.design_hash)
}

/// Each reason that a run is not confirmatory, given that its design is unchanged.
pub fn shortfalls(run: &StoredExperiment) -> Vec<Finding> {
    // A gate is a repeat by design, so only damage to its folder is worth a word.
    if run.setup.frozen.plan.gates_a_build() {
        return audit_rows(run);
    }
    let Some(evidence) = &run.episodes.evidence else {
        return vec![if run.setup.is_exploratory() {
            NotRegistered.raise()
        } else {
            NoEvidence.raise()
        }];
    };
    let mut findings = shortfalls_at_start(evidence);
    let counted = run.episodes.rows.iter().filter(|row| !row.false_start);
    findings.extend(files_changed(
        counted.flat_map(|row| row.changed_files.clone()),
    ));
    if !run.episodes.is_in_ledger {
        findings.push(AttemptUnlisted.raise());
    }
    findings.extend(audit_rows(run));
    findings
}

/// Those that are known before the first trial.
pub fn shortfalls_at_start(evidence: &Evidence) -> Vec<Finding> {
    let mut findings = Vec::new();
    match evidence.registration.as_ref().map(|found| &found.commit) {
        None => findings.push(NotRegistered.raise()),
        Some(Commit::NoCommit(reason)) => findings.push(NotCommitted(*reason).raise()),
        Some(Commit::Held(_)) => {}
    }
    if !evidence.earlier_attempts.is_empty() {
        findings.push(not_first_attempt(&evidence.earlier_attempts));
    }
    findings
}

/// `None` if no file is named.
pub fn files_changed(names: impl IntoIterator<Item = String>) -> Option<Finding> {
    let names = Vec::from_iter(BTreeSet::from_iter(names));
    (!names.is_empty()).then(|| FilesChanged(names).raise())
}

fn not_first_attempt(earlier: &[PlanAttempt]) -> Finding {
    let mut named: Vec<String> = earlier
        .iter()
        .take(MOST_ATTEMPTS_NAMED)
        .map(described)
        .collect();
    if earlier.len() > MOST_ATTEMPTS_NAMED {
        named.push(format!("and {} more", earlier.len() - MOST_ATTEMPTS_NAMED));
    }
    NotFirstAttempt(named).raise()
}

fn described(attempt: &PlanAttempt) -> String {
    let plan = attempt.plan.as_ref();
    format!(
        "`{}`{} at {} ({})",
        attempt.run,
        plan.map(|plan| format!(" of {plan}")).unwrap_or_default(),
        attempt.started,
        attempt.outcome.as_deref().unwrap_or("did not end")
    )
}
