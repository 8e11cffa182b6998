//! Findings that belong to no one setting.

use std::collections::BTreeSet;

use optotype_base::finding::{Code, Finding, Severity, Stage};

use crate::analysis::reading::Reading;
use crate::analysis::setting::Setting;
use crate::schema::calibration::Run;
use crate::schema::model::ModelName;

/// The share of strings that are read at a size that counts as met.
const NEEDED_ACCURACY: f64 = 0.9;
/// The pixel observer cannot read smaller text, even in a chart that it has found.
const SMALLEST_LEGIBLE_PX: f64 = 3.0;

pub fn unfinished(run: &Run) -> Option<Finding> {
    if let Some(spoiled) = &run.spoiled {
        return Some(spoiled.finding());
    }
    if run.is_complete() {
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
    let left = run.unanswered().len();
    let all = run.setup.charts * run.setup.settings.len() * run.setup.questions.len();
    let fix = "Put the cause right and run the same command again: \
               it resumes, and repeats nothing that finished.";
    if left == all {
        let message = format!("No model was measured: {cause}");
        return Some(Finding::inconclusive(
            Code::NoModelMeasured,
            Stage::Model,
            message,
            fix,
        ));
    }
    let message =
        format!("{left} of {all} calls have no answer, and none of them is scored: {cause}");
    Some(Finding::inconclusive(
        Code::Incomplete,
        Stage::Model,
        message,
        fix,
    ))
}

pub fn need(run: &Run, settings: &[Setting], recommended: Option<&Setting>) -> Option<Finding> {
    let readings: Vec<&Reading> = settings
        .iter()
        .filter_map(|setting| setting.reading.as_ref())
        .collect();
    if readings.is_empty() {
        return need_without_a_reader(run, settings);
    }
    match recommended {
        Some(setting) => need_size_missed(setting.reading.as_ref()?, run.setup.need_pt),
        None => Some(need_not_met(run, &readings)),
    }
}

/// With no model's reading, the pixels can still show that a need is not met, but not that it is.
fn need_without_a_reader(run: &Run, settings: &[Setting]) -> Option<Finding> {
    if !run.terms.need_is_gate {
        return None;
    }
    let need_pt = run.setup.need_pt;
    let message = format!("No model read the charts, so --need {need_pt} was not tested.");
    let fix = "Measure reading with a --model.";
    let untested = Finding::note(Code::NeedNotTested, Stage::Analysis, message, fix);
    if !run.is_complete() {
        return Some(untested);
    }
    if run.setup.model.name != ModelName::None {
        return Some(untested.with_severity(Severity::Inconclusive));
    }
    let survivals: Vec<Option<bool>> = settings
        .iter()
        .map(|setting| survives(setting, need_pt))
        .collect();
    if survivals.contains(&Some(true)) {
        return Some(untested);
    }
    if survivals.contains(&None) {
        return Some(untested.with_severity(Severity::Inconclusive));
    }
    let message = format!(
        "{need_pt} pt text does not survive at any setting: \
         not even the pixel observer reads 90% of it."
    );
    let fix = "Try a larger --max-edge or a higher --quality.";
    Some(Finding::fault(
        Code::NeedNotMet,
        Stage::Resize,
        message,
        fix,
    ))
}

/// Whether the pixel observer reads the needed size; `None` if it could not look.
fn survives(setting: &Setting, need_pt: f64) -> Option<bool> {
    let Some(reading) = &setting.observer.reading else {
        return (setting.need_px < SMALLEST_LEGIBLE_PX).then_some(false);
    };
    let at_need = reading.by_size.iter().find(|size| size.pt == need_pt)?;
    Some(at_need.accuracy.value? >= NEEDED_ACCURACY)
}

fn need_size_missed(reading: &Reading, need_pt: f64) -> Option<Finding> {
    let at_need = reading.by_size.iter().find(|size| size.pt == need_pt)?;
    let accuracy = at_need.accuracy;
    if accuracy.value? >= NEEDED_ACCURACY {
        return None;
    }
    let message = format!(
        "The fitted curve meets {need_pt} pt, \
         but only {} of the {} strings of that size were read.",
        accuracy.k, accuracy.n
    );
    let fix = "Run more --charts before relying on it.";
    Some(Finding::note(
        Code::NeedSizeMissed,
        Stage::Analysis,
        message,
        fix,
    ))
}

fn need_not_met(run: &Run, readings: &[&Reading]) -> Finding {
    let need_pt = run.setup.need_pt;
    let is_sure = readings.iter().all(|reading| reading.surely_fails(need_pt));
    let doubt = if is_sure {
        ""
    } else {
        ", though the intervals leave room for one to"
    };
    let severity = if run.terms.need_is_gate {
        Severity::Fault
    } else {
        Severity::Note
    };
    let message = format!("No setting read {need_pt} pt text 90% of the time{doubt}.");
    let fix = "Try a larger --max-edge, a higher --quality, another model, or more --charts.";
    Finding::note(Code::NeedNotMet, Stage::Model, message, fix).with_severity(severity)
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
