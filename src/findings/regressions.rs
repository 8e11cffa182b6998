//! A result against a saved one. Both are the JSON that the command prints.

use std::collections::BTreeMap;

use optotype_base::finding::{Finding, Severity, Stage, finding};
use optotype_base::json::items;
use serde_json::{Value, json};

use super::app_text;
use super::older_stand_in;
use crate::secrets::redacted_setup;

/// The pixel observer is deterministic, but a string at its limit can turn on an encoder's
/// rounding.
const OBSERVER_SLACK: u64 = 1;
const ROUND_TRIP_SLACK: f64 = 0.005;
/// Ranks a lossless image above every JPEG.
const LOSSLESS_QUALITY: u64 = 101;

finding! {
    /// The result is worse than its [baseline](check.md#in-ci). Undo the change, or accept it by
    /// saving a new baseline. `--allow` does not take this code.
    pub Regression(change: String)
        = "regression", Fault at Analysis | Capture | Resize | Encode | Model | Click;
    message("{change}");
    fix("Undo the change, or accept it: run with --save-baseline and no --baseline.");

    /// The run cannot be compared with its [baseline](check.md#in-ci), which measured something
    /// else. Run with the baseline's flags, or save a new one.
    BaselineDiffers(difference: String) = "baseline_differs", Inconclusive at Analysis;
    message("{difference}");
    fix("Run with the baseline's flags, or save a new one.");
}

pub fn regressions(before: &Value, now: &Value) -> Vec<Finding> {
    let mut findings = if before["command"] == "calibrate" {
        of_calibration(before, now)
    } else {
        of_check(before, now)
    };
    findings.extend(new_faults(before, now));
    findings
}

fn regression(stage: Stage, message: String) -> Finding {
    Regression(message).raise_at(stage)
}

fn incomparable(message: String) -> Finding {
    BaselineDiffers(message).raise()
}

fn agree_on(keys: &[&str], one: &Value, other: &Value) -> bool {
    keys.iter().all(|&key| one[key] == other[key])
}

/// The codes stay text, since a baseline may hold one that this release does not know.
fn fault_codes(result: &Value) -> Vec<&str> {
    items(&result["findings"])
        .iter()
        .filter(|finding| finding["severity"] == Severity::Fault.word())
        .filter_map(|finding| finding["code"].as_str())
        .collect()
}

fn new_faults(before: &Value, now: &Value) -> Option<Finding> {
    let known = fault_codes(before);
    let mut new = fault_codes(now);
    new.retain(|code| !known.contains(code));
    if new.is_empty() {
        return None;
    }
    let message = format!("The baseline did not have: {}.", new.join(", "));
    Some(regression(Stage::Analysis, message))
}

/// Smaller loses detail and larger costs tokens, so either way counts.
fn resized(what: &str, before: &Value, now: &Value) -> Option<Finding> {
    let side = |size: &Value, axis: usize| size[axis].as_u64().unwrap_or(0);
    let differs = (0..2).any(|axis| side(before, axis).abs_diff(side(now, axis)) > 1);
    if before.is_null() || !differs {
        return None;
    }
    let was = written_size(before);
    let is = written_size(now);
    Some(regression(
        Stage::Resize,
        format!("{what} was {was} and is now {is}."),
    ))
}

fn written_size(size: &Value) -> String {
    if size.is_null() {
        "missing".into()
    } else {
        format!("{}x{}", size[0], size[1])
    }
}

fn of_check(before: &Value, now: &Value) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(resized(
        "The screenshot",
        &before["delivered"],
        &now["delivered"],
    ));
    findings.extend(coarser(before, now));
    let as_before = older_stand_in::round_trip(before, now);
    let trips = [Some(&now["round_trip"]), as_before.as_ref()];
    let moves = trips.into_iter().flatten();
    let moves = moves.map(|is| round_trip_moved(&before["round_trip"], is));
    // It is no regression if it has stayed by either measure.
    findings.extend(moves.reduce(|first, other| other.and(first)).flatten());
    findings
}

fn coarser(before: &Value, now: &Value) -> Option<Finding> {
    let quality = |result: &Value| result["screenshots"][0]["image"]["quality"].as_u64();
    let was = quality(before);
    let is = quality(now);
    if is.unwrap_or(LOSSLESS_QUALITY) >= was.unwrap_or(LOSSLESS_QUALITY) {
        return None;
    }
    let message = format!(
        "The screenshot was {} and is now {}.",
        written_quality(was),
        written_quality(is)
    );
    Some(regression(Stage::Encode, message))
}

fn written_quality(quality: Option<u64>) -> String {
    match quality {
        Some(quality) => format!("JPEG {quality}"),
        None => "lossless".into(),
    }
}

fn round_trip_moved(was: &Value, is: &Value) -> Option<Finding> {
    let moved = (0..2).any(|axis| gain_moved(was[axis].as_f64(), is[axis].as_f64()));
    if !moved {
        return None;
    }
    let message = format!("The round trip was {was} and is now {is}.");
    Some(regression(Stage::Click, message))
}

/// An agent that converts has the old factor built in, so any move but one to 1 breaks it.
fn gain_moved(was: Option<f64>, is: Option<f64>) -> bool {
    match (was, is) {
        (Some(was), Some(is)) => (is / was - 1.0).abs().min((is - 1.0).abs()) > ROUND_TRIP_SLACK,
        (Some(_), None) => true,
        (None, _) => false,
    }
}

/// A result that names none is of the first.
pub fn edition_number(result: &Value) -> u64 {
    result["edition"].as_u64().unwrap_or(1)
}

fn of_calibration(before: &Value, now: &Value) -> Vec<Finding> {
    for key in ["screen", "spec", "need_pt"] {
        let was = &before[key];
        let is = &now[key];
        // The need of a user's pages moves with their words, so their text is compared instead.
        let is_measured = key == "need_pt" && before["pages"].is_object();
        if was != is && !is_measured {
            let message = format!("The baseline's {key} is {was}, and this run's is {is}.");
            return vec![incomparable(message)];
        }
    }
    if !pages_of(before).keys().eq(pages_of(now).keys()) {
        return vec![incomparable(format!(
            "The baseline was measured on {}, and this run on {}.",
            written_pages(before),
            written_pages(now)
        ))];
    }
    if before["shots"]["hash"] != now["shots"]["hash"] {
        return vec![incomparable(
            "The baseline was measured on other images than this run.".into(),
        )];
    }
    let same_charts = agree_on(&["seed", "charts", "capture"], before, now)
        && edition_number(before) == edition_number(now);
    let mut findings = of_pages(before, now);
    for was in items(&before["settings"]) {
        let place = format!("At {}x{}", was["sent"][0], was["sent"][1]);
        let Some(is) = counterpart(was, items(&now["settings"])) else {
            let message = format!("{place} the baseline has a setting that this run lacks.");
            findings.push(incomparable(message));
            continue;
        };
        findings.extend(resized("An image", &was["sent"], &is["sent"]));
        // Beside a user's pages the observer has a chart of their need, or none.
        let has_no_chart = now["pages"].is_object() && is["observer"]["reading"].is_null();
        if before["need_pt"] == now["need_pt"] && !has_no_chart {
            findings.extend(observer_reads_less(&place, was, is, same_charts));
        }
        findings.extend(model_reads_less(&place, was, is));
        if was["markers"].is_object() && is["markers"].is_null() {
            let message = format!("{place} the baseline measured pointing, and this run did not.");
            findings.push(incomparable(message));
        }
        for kind in ["shots", "targets", "states", "boxes"] {
            findings.extend(fewer_hits(&place, kind, &was[kind], &is[kind]));
        }
    }
    findings
}

fn of_pages(before: &Value, now: &Value) -> Vec<Finding> {
    let is_in_pixels = now["pages"]["is_in_pixels"] == true;
    let unit = if is_in_pixels { "px" } else { "pt" };
    let mut changes = Vec::new();
    for ((page, was), is) in pages_of(before).iter().zip(pages_of(now).values()) {
        changes.extend(app_text::worsened(page, unit, &was["text"], &is["text"]));
    }
    if before["pages"]["measured"][0]["text"].is_null() {
        changes.extend(app_text::lost_its_smallest(before, now));
    }
    let raised = |change| regression(Stage::Capture, change);
    changes.into_iter().map(raised).collect()
}

/// Those that were measured, so a page that was skipped counts as missing.
fn pages_of(result: &Value) -> BTreeMap<String, &Value> {
    // A login's token may differ from run to run.
    let address = |page: &Value| {
        let hidden = redacted_setup(&json!({ "url": page["page"] }));
        hidden["url"].as_str().map(str::to_owned)
    };
    items(&result["pages"]["measured"])
        .iter()
        .filter_map(|page| Some((address(page)?, page)))
        .collect()
}

fn written_pages(result: &Value) -> String {
    match Vec::from_iter(pages_of(result).into_keys()) {
        pages if pages.is_empty() => "no pages".into(),
        pages => pages.join(", "),
    }
}

/// The setting with the same size rule, and if there is one, the same encoding too.
fn counterpart<'a>(setting: &Value, others: &'a [Value]) -> Option<&'a Value> {
    let mut same_size = others
        .iter()
        .filter(|other| agree_on(&["max_edge", "max_width", "max_area"], setting, other));
    let same_encoding = same_size
        .clone()
        .find(|other| agree_on(&["quality", "filter", "chroma"], setting, other));
    same_encoding.or_else(|| same_size.next())
}

fn observer_reads_less(place: &str, was: &Value, is: &Value, same_charts: bool) -> Option<Finding> {
    let before = &was["observer"]["reading"];
    let now = &is["observer"]["reading"];
    let correct_before = before["correct"].as_u64().unwrap_or(0);
    let correct_now = now["correct"].as_u64().unwrap_or(0);
    let is_worse = if same_charts {
        correct_now + OBSERVER_SLACK < correct_before
    } else {
        reads_worse(before, now)
    };
    if !is_worse {
        return None;
    }
    let message = format!(
        "{place} the pixel observer read {correct_before} of {} strings, \
         and now {correct_now} of {}.",
        before["strings"], now["strings"]
    );
    Some(regression(Stage::Encode, message))
}

fn model_reads_less(place: &str, was: &Value, is: &Value) -> Option<Finding> {
    let before = &was["reading"];
    let now = &is["reading"];
    if !before.is_null() && now.is_null() {
        let message = format!("{place} a model read the baseline's charts, and none read these.");
        return Some(incomparable(message));
    }
    if !reads_worse(before, now) {
        return None;
    }
    let message = format!(
        "{place} the model read {} pt text, and now needs at least {} pt.",
        before["min_pt"], now["interval"][0]
    );
    Some(regression(Stage::Model, message))
}

/// Only if the whole of the new interval is below the old share.
fn fewer_hits(place: &str, kind: &str, was: &Value, is: &Value) -> Option<Finding> {
    let share_before = was["hits"].as_f64()? / was["items"].as_f64()?;
    let Some(most_now) = is["interval"][1].as_f64() else {
        let message = format!("{place} the baseline measured {kind}, and this run did not.");
        return Some(incomparable(message));
    };
    let message = format!(
        "{place} the model got {} of {} {kind} right, and now {} of {}.",
        was["hits"], was["items"], is["hits"], is["items"]
    );
    // An upper end of 1 may be rounded to just under it.
    (most_now < share_before - 1e-9).then(|| regression(Stage::Model, message))
}

/// Only if the whole of the new interval is above the old estimate, so that a model's noise alone
/// seldom fails a build.
fn reads_worse(before: &Value, now: &Value) -> bool {
    match (before["min_pt"].as_f64(), now["interval"][0].as_f64()) {
        (Some(read_before), Some(least_now)) => least_now > read_before,
        _ => false,
    }
}
