//! A result against a saved one. Both are the JSON that the command prints.

use optotype_base::finding::{Code, Finding, Stage};
use optotype_base::json::items;
use serde_json::Value;

/// The pixel observer is deterministic, but a string at its limit can turn on an encoder's rounding.
const OBSERVER_SLACK: u64 = 1;
const ROUND_TRIP_SLACK: f64 = 0.005;

fn regression(stage: Stage, message: String) -> Finding {
    Finding::fault(
        Code::Regression,
        stage,
        message,
        "Undo the change, or accept it with --save-baseline.",
    )
}

fn incomparable(message: String) -> Finding {
    Finding::inconclusive(
        Code::BaselineDiffers,
        Stage::Analysis,
        message,
        "Run with the baseline's flags, or save a new one.",
    )
}

pub fn regressions(before: &Value, now: &Value) -> Vec<Finding> {
    let mut found = if before["command"] == "check" {
        of_check(before, now)
    } else {
        of_calibration(before, now)
    };
    let faults = |result: &Value| -> Vec<String> {
        let faults = items(&result["findings"])
            .iter()
            .filter(|finding| finding["severity"] == "fault");
        faults
            .filter_map(|finding| finding["code"].as_str().map(str::to_owned))
            .collect()
    };
    let new: Vec<String> = faults(now)
        .into_iter()
        .filter(|code| !faults(before).contains(code))
        .collect();
    found.extend((!new.is_empty()).then(|| {
        regression(
            Stage::Analysis,
            format!("The baseline did not have: {}.", new.join(", ")),
        )
    }));
    found
}

/// Smaller loses detail and larger costs tokens, so either way counts.
fn resized(what: &str, before: &Value, now: &Value) -> Option<Finding> {
    let side = |size: &Value, axis: usize| size[axis].as_u64().unwrap_or(0);
    let written = |size: &Value| {
        if size.is_null() {
            "missing".into()
        } else {
            format!("{}x{}", size[0], size[1])
        }
    };
    (!before.is_null()
        && [0, 1]
            .iter()
            .any(|&axis| side(before, axis).abs_diff(side(now, axis)) > 1))
    .then(|| {
        regression(
            Stage::Resize,
            format!(
                "{what} was {} and is now {}.",
                written(before),
                written(now)
            ),
        )
    })
}

fn of_check(before: &Value, now: &Value) -> Vec<Finding> {
    let quality = |result: &Value| result["screenshots"][0]["image"]["quality"].as_u64();
    let written = |quality: Option<u64>| {
        quality.map_or("lossless".into(), |quality| format!("JPEG {quality}"))
    };
    let coarser = (quality(now).unwrap_or(101) < quality(before).unwrap_or(101)).then(|| {
        regression(
            Stage::Encode,
            format!(
                "The screenshot was {} and is now {}.",
                written(quality(before)),
                written(quality(now))
            ),
        )
    });
    let (was, is) = (&before["round_trip"], &now["round_trip"]);
    // An agent that converts has the old factor built in, so any move but one to 1 breaks it.
    let moved = |axis: usize| match (was[axis].as_f64(), is[axis].as_f64()) {
        (Some(was), Some(is)) => (is / was - 1.0).abs().min((is - 1.0).abs()) > ROUND_TRIP_SLACK,
        (was, _) => was.is_some(),
    };
    let clicks = (moved(0) || moved(1)).then(|| {
        regression(
            Stage::Click,
            format!("The round trip was {was} and is now {is}."),
        )
    });
    [
        resized("The screenshot", &before["delivered"], &now["delivered"]),
        coarser,
        clicks,
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn of_calibration(before: &Value, now: &Value) -> Vec<Finding> {
    if let Some(key) = ["screen", "spec", "need_pt"]
        .into_iter()
        .find(|&key| before[key] != now[key])
    {
        return vec![incomparable(format!(
            "The baseline's {key} is {}, and this run's is {}.",
            before[key], now[key]
        ))];
    }
    let same_charts = ["seed", "charts", "capture"]
        .iter()
        .all(|&key| before[key] == now[key]);
    let mut found = Vec::new();
    for was in items(&before["settings"]) {
        let same = |keys: &[&str], other: &Value| keys.iter().all(|&key| was[key] == other[key]);
        let sized = || {
            items(&now["settings"])
                .iter()
                .filter(|is| same(&["max_edge", "max_width", "max_area"], is))
        };
        let place = format!("At {}x{}", was["sent"][0], was["sent"][1]);
        let Some(is) = sized()
            .find(|is| same(&["quality", "filter"], is))
            .or(sized().next())
        else {
            found.push(incomparable(format!(
                "{place} the baseline has a setting that this run lacks."
            )));
            continue;
        };
        found.extend(resized("An image", &was["sent"], &is["sent"]));
        let [seen_before, seen] = [was, is].map(|setting| &setting["observer"]["reading"]);
        let correct = |reading: &Value| reading["correct"].as_u64().unwrap_or(0);
        if if same_charts {
            correct(seen) + OBSERVER_SLACK < correct(seen_before)
        } else {
            reads_worse(seen_before, seen)
        } {
            let counts = format!(
                "{} of {} strings, and now {} of {}",
                correct(seen_before),
                seen_before["strings"],
                correct(seen),
                seen["strings"]
            );
            found.push(regression(
                Stage::Encode,
                format!("{place} the pixel observer read {counts}."),
            ));
        }
        if !was["reading"].is_null() && is["reading"].is_null() {
            found.push(incomparable(format!(
                "{place} a model read the baseline's charts, and none read these."
            )));
        } else if reads_worse(&was["reading"], &is["reading"]) {
            let (then, least) = (&was["reading"]["min_pt"], &is["reading"]["interval"][0]);
            found.push(regression(
                Stage::Model,
                format!(
                    "{place} the model read {then} pt text, and now needs at least {least} pt."
                ),
            ));
        }
    }
    found
}

/// Only if the whole of the new interval is above the old estimate, so that a model's noise alone seldom fails a build.
fn reads_worse(was: &Value, is: &Value) -> bool {
    was["min_pt"]
        .as_f64()
        .zip(is["interval"][0].as_f64())
        .is_some_and(|(then, least)| least > then)
}
