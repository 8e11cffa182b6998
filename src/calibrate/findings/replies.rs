//! Replies at one setting that are too poor, or too few, to measure by.

use optotype_base::finding::{Finding, Severity, finding};

use crate::calibrate::analysis::setting::{Calls, Setting};
use crate::stack::pointing_fit::FEWEST_POINTS;

finding! {
    /// Some replies were refused, cut off, empty or unreadable, and their strings count as not read.
    /// Read them in the report, and raise `--max-tokens` if they are cut off. It is inconclusive if
    /// most replies are spoiled and nothing was read or pointed at.
    UnusableReplies<'a>(calls: &'a Calls, unanswered: usize, strings: usize)
        = "unusable_replies", Note | Inconclusive at Model;
    let reasons = Vec::from_iter(calls.finish_reasons.keys().map(String::as_str)).join(", ");
    let broken = match calls.broken {
        0 => String::new(),
        some => format!(" {some} ended early in another way; the API's reasons were {reasons}."),
    };
    message(
        "of {} replies, {} were refused, {} cut off and {} empty.{broken} \
         {unanswered} of {strings} strings got no usable answer, and count as not read.",
        calls.answered, calls.refused, calls.truncated, calls.empty
    );
    fix("Read the replies in the report. If they are cut off, raise --max-tokens.");

    /// The model repeated itself until its reply ended, so the later strings count as not read. That
    /// often follows text that it cannot read. Try a larger `--max-edge`; more tokens will not help.
    RepliesLoop(looped: usize, readings: usize) = "replies_loop", Note at Model;
    message("{looped} of {readings} readings ended in a loop. \
             The strings that they never reached count as not read.");
    fix("A model often loops once it meets text that it cannot read, so try a larger \
         --max-edge. More --max-tokens will not help.");

    /// One chart is too few for an interval. Use `--charts 3` or more.
    TooFewCharts = "too_few_charts", Note at Analysis;
    message("one chart is too few for an interval.");
    fix("Use --charts 3 or more.");

    /// The model's points have no relation to their targets. On charts, it gave too few, or no scale
    /// and offset fit them, and `pointing` is null in JSON. On your own images, it hit under a
    /// tenth. Have it tap by element id, or try `--markers-per-call 1`.
    pub CannotPoint(points: usize, markers: usize) = "cannot_point", Fault at Model;
    message("the model cannot point: it gave {points} points for {markers} markers, {}.",
        if points < FEWEST_POINTS {
            "too few to fit"
        } else {
            "and no scale or offset brings them near the markers"
        }
    );
    fix("Have it tap by element id, and pass --measure reading. \
         If it gives one action a reply, try --markers-per-call 1.");
}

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
    Some(UnusableReplies(calls, strings.unanswered(), strings.strings).raise_as(severity))
}

pub fn looping(setting: &Setting) -> Option<Finding> {
    let looped = setting.calls.looped;
    let charts = setting.reading.as_ref()?.charts;
    (looped > 0).then(|| RepliesLoop(looped, charts).raise())
}

pub fn too_few_charts(setting: &Setting) -> Option<Finding> {
    (setting.reading.as_ref()?.charts < 2).then(|| TooFewCharts.raise())
}

/// For a setting whose points gave no fit.
pub fn cannot_point(setting: &Setting) -> Option<Finding> {
    let markers = setting.markers?;
    (markers.asked >= FEWEST_POINTS).then(|| CannotPoint(markers.answered, markers.asked).raise())
}
