//! Findings that belong to no one setting.

use std::collections::BTreeSet;

use optotype_base::finding::{Finding, finding};

use crate::calibrate::analysis::candidates::Candidates;
use crate::calibrate::analysis::pending::{has_every_trial, is_complete, pending_trials};
use crate::calibrate::rows::Run;

const RESUME: &str = "Put the cause right and run the same command again: \
                      it resumes, and repeats nothing that finished.";

finding! {
    /// No call to the model was answered, for the cause given. Put it right and run the same command
    /// again. The pixel observer's results still hold.
    NoModelMeasured<'a>(cause: &'a str) = "no_model_measured", Inconclusive at Model;
    message("No model was measured: {cause}");
    fix("{RESUME}");

    /// The measurement did not reach its end, for the cause given. `calibrate`, `experiment` and
    /// `replay` resume when the same command is run again. In `listen`, no request was answered, or
    /// no image or chart came. It also ends a `--confirm` that used up its calls.
    CallsLeft<'a>(left: usize, answered: usize, cause: &'a str)
        = "incomplete", Inconclusive at Model;
    message("{left} of {} calls have no answer, and none of them is scored: {cause}",
            answered + left);
    fix("{RESUME}");

    SearchStopped<'a>(calls: usize, cause: &'a str) = "incomplete", Inconclusive at Model;
    message("The search stopped after {calls} calls, before its end: {cause}");
    fix("{RESUME}");

    ConversationStopped<'a>(cause: &'a str) = "incomplete", Inconclusive at Model;
    message("The questions with a history or adjacent images stopped before their end: {cause}");
    fix("{RESUME}");

    /// The replies name more than one model, and their results are pooled. Name an exact version.
    MixedModels<'a>(names: &'a [&'a str]) = "mixed_models", Note at Provider;
    message("More than one model answered, and their results are pooled: {}.", names.join(", "));
    fix("Name an exact model version.");
}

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
    let of_a_probe = || {
        run.probes
            .values()
            .rev()
            .find_map(|row| row.error.as_deref())
    };
    let cause = run
        .halt
        .as_deref()
        .or(last_error)
        .or_else(of_a_probe)
        .unwrap_or("the run was interrupted");
    let answered = run
        .trials
        .values()
        .filter(|row| row.reply.is_some())
        .count();
    Some(if answered == 0 {
        NoModelMeasured(cause).raise()
    } else if has_every_trial(run) {
        ConversationStopped(cause).raise()
    } else if Candidates::of(run).is_some() {
        SearchStopped(answered, cause).raise()
    } else {
        CallsLeft(pending_trials(run).len(), answered, cause).raise()
    })
}

pub fn mixed_models(answered_by: &BTreeSet<String>) -> Option<Finding> {
    let names: Vec<&str> = answered_by.iter().map(String::as_str).collect();
    (names.len() > 1).then(|| MixedModels(&names).raise())
}
