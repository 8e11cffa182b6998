//! Whether a run was the registered, committed and first attempt that its verdict needs.

use std::collections::BTreeSet;

use optotype_base::finding::{Code, Finding, Stage};

use super::row_audit::audit_rows;
use crate::agent::rows::attempts::PlanAttempt;
use crate::agent::rows::evidence::{Commit, Evidence, NoCommit};
use crate::experiment::stored::StoredExperiment;

const MOST_ATTEMPTS_NAMED: usize = 3;
const MOST_FILES_NAMED: usize = 5;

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
    let Some(evidence) = &run.episodes.evidence else {
        return vec![if run.setup.is_exploratory() {
            not_registered()
        } else {
            no_evidence()
        }];
    };
    let mut findings = shortfalls_at_start(evidence);
    let counted = run.episodes.rows.iter().filter(|row| !row.false_start);
    findings.extend(files_changed(
        counted.flat_map(|row| row.changed_files.clone()),
    ));
    if !run.episodes.is_in_ledger {
        findings.push(attempt_unlisted());
    }
    findings.extend(audit_rows(run));
    findings
}

/// Those that are known before the first trial.
pub fn shortfalls_at_start(evidence: &Evidence) -> Vec<Finding> {
    let mut findings = Vec::new();
    match evidence.registration.as_ref().map(|found| &found.commit) {
        None => findings.push(not_registered()),
        Some(Commit::NoCommit(reason)) => findings.push(not_committed(*reason)),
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
    let (named, others) = names.split_at(names.len().min(MOST_FILES_NAMED));
    let cause = format!(
        "tracked files that its commands could read differed from its commit ({}{})",
        named.join(", "),
        if others.is_empty() { "" } else { " and more" }
    );
    let fix = "Commit changes before the first trial, and change nothing until the last. \
               Stop tracking any file that the commands write. \
               Once a trial has run with a change, confirming takes new tasks.";
    (!names.is_empty()).then(|| shortfall(Code::FilesChanged, &cause, fix))
}

pub fn shortfall(code: Code, cause: &str, fix: &str) -> Finding {
    let message = format!("Not confirmatory: {cause}.");
    Finding::note(code, Stage::Analysis, message, fix)
}

fn not_registered() -> Finding {
    shortfall(
        Code::NotRegistered,
        "no registration covers this run",
        "To confirm what it shows, register a plan with new tasks, commit it, and run it once.",
    )
}

fn no_evidence() -> Finding {
    shortfall(
        Code::NoEvidence,
        "the folder does not record whether the registration was committed, or what had been \
         tried, before the first trial",
        "Runs that 0.1.0 began have no such record, so read the plan's history in git. \
         For a later run, restore events.jsonl from a copy.",
    )
}

fn not_committed(reason: NoCommit) -> Finding {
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
            "git could not read the repository, so no commit is known to have held the registration",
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
    let fix =
        format!("{first_step} before the first trial. After that, confirming takes new tasks.");
    shortfall(Code::NotCommitted, cause, &fix)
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
    let cause = format!(
        "these tasks, arms and model had been run before, in {}",
        named.join("; ")
    );
    shortfall(
        Code::NotFirstAttempt,
        &cause,
        "Report the first attempt, and resume it if it did not end. \
         To confirm a result, register a plan with new tasks.",
    )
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

fn attempt_unlisted() -> Finding {
    shortfall(
        Code::AttemptUnlisted,
        "the ledger beside the plan could not be written, so any number of runs could each seem \
         the first",
        "Make the plan's folder and its ledger writable, and run the same command again.",
    )
}
