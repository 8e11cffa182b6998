//! Replies at one setting that are too poor, or too few, to measure by.

use optotype_base::finding::{Code, Finding, Severity, Stage};

use crate::calibrate::analysis::pointing::FEWEST_POINTS;
use crate::calibrate::analysis::setting::Setting;

pub fn unusable(setting: &Setting) -> Option<Finding> {
    let calls = &setting.calls;
    let reading = setting.reading.as_ref();
    let strings = reading.map(|reading| reading.counts).unwrap_or_default();
    let spoiled = calls.refused + calls.truncated + calls.empty + calls.broken;
    if spoiled + strings.unanswered() == 0 {
        return None;
    }
    // When most replies are like this, the run has measured the refusals and not the eyesight.
    let most_are_spoiled = 2 * spoiled > calls.answered;
    let nothing_was_seen = strings.correct == 0 && setting.pointing.is_none();
    let severity = if most_are_spoiled && nothing_was_seen {
        Severity::Inconclusive
    } else {
        Severity::Note
    };
    let mut broken = String::new();
    if calls.broken > 0 {
        let reasons = Vec::from_iter(calls.finish_reasons.keys().map(String::as_str));
        broken = format!(
            " {} ended early in another way; the API's reasons were {}.",
            calls.broken,
            reasons.join(", ")
        );
    }
    let message = format!(
        "of {} replies, {} were refused, {} cut off and {} empty.{broken} \
         {} of {} strings got no usable answer, and count as not read.",
        calls.answered,
        calls.refused,
        calls.truncated,
        calls.empty,
        strings.unanswered(),
        strings.strings
    );
    let fix = "Read the replies in the report. If they are cut off, raise --max-tokens.";
    Some(Finding::note(Code::UnusableReplies, Stage::Model, message, fix).with_severity(severity))
}

pub fn looping(setting: &Setting) -> Option<Finding> {
    let looped = setting.calls.looped;
    if looped == 0 {
        return None;
    }
    let message = format!(
        "{looped} of {} readings ended in a loop. The strings that they never reached count as not \
         read.",
        setting.reading.as_ref()?.charts
    );
    let fix = "A model often loops once it meets text that it cannot read, so try a larger \
               --max-edge. More --max-tokens will not help.";
    Some(Finding::note(Code::RepliesLoop, Stage::Model, message, fix))
}

pub fn too_few_charts(setting: &Setting) -> Option<Finding> {
    if setting.reading.as_ref()?.charts >= 2 {
        return None;
    }
    Some(Finding::note(
        Code::TooFewCharts,
        Stage::Analysis,
        "one chart is too few for an interval.",
        "Use --charts 3 or more.",
    ))
}

/// For a setting whose points gave no fit.
pub fn cannot_point(setting: &Setting) -> Option<Finding> {
    let markers = setting.markers?;
    if markers.asked < FEWEST_POINTS {
        return None;
    }
    let why = if markers.answered < FEWEST_POINTS {
        "too few to fit"
    } else {
        "and no scale or offset brings them near the markers"
    };
    let message = format!(
        "the model cannot point: it gave {} points for {} markers, {why}.",
        markers.answered, markers.asked
    );
    let fix = "Have it tap by element id, and pass --measure reading. \
               If it gives one action a reply, try --markers-per-call 1.";
    Some(Finding::fault(
        Code::CannotPoint,
        Stage::Model,
        message,
        fix,
    ))
}
