//! Findings that belong to no one setting.

use std::collections::BTreeSet;

use optotype_base::finding::{Code, Finding, Stage};

use crate::calibrate::analysis::pending::{is_complete, pending_trials};
use crate::calibrate::rows::Run;

pub fn unfinished(run: &Run) -> Option<Finding> {
    if let Some(spoiled) = &run.spoiled {
        return Some(spoiled.finding());
    }
    if is_complete(run) {
        return None;
    }
    let last_error = run
        .trials
        .values()
        .rev()
        .find_map(|row| row.error.as_deref());
    let cause = run
        .halt
        .as_deref()
        .or(last_error)
        .unwrap_or("the run was interrupted");
    let answered = run
        .trials
        .values()
        .filter(|row| row.reply.is_some())
        .count();
    let fix = "Put the cause right and run the same command again: \
               it resumes, and repeats nothing that finished.";
    if answered == 0 {
        let message = format!("No model was measured: {cause}");
        return Some(Finding::inconclusive(
            Code::NoModelMeasured,
            Stage::Model,
            message,
            fix,
        ));
    }
    let message = if run.setup.search {
        format!("The search stopped after {answered} calls, before its end: {cause}")
    } else {
        let left = pending_trials(run).len();
        let all = answered + left;
        format!("{left} of {all} calls have no answer, and none of them is scored: {cause}")
    };
    Some(Finding::inconclusive(
        Code::Incomplete,
        Stage::Model,
        message,
        fix,
    ))
}

pub fn mixed_models(answered_by: &BTreeSet<String>) -> Option<Finding> {
    if answered_by.len() < 2 {
        return None;
    }
    let names: Vec<&str> = answered_by.iter().map(String::as_str).collect();
    let message = format!(
        "More than one model answered, and their results are pooled: {}.",
        names.join(", ")
    );
    let fix = "Name an exact model version.";
    Some(Finding::note(
        Code::MixedModels,
        Stage::Provider,
        message,
        fix,
    ))
}
