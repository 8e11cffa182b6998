//! How the model read and pointed, and what a call cost.

use super::settings::add_table;
use crate::calibrate::analysis::{Calibration, Setting};
use crate::render::summary::Summary;
use crate::render::words::{bounds, dollars, or_unknown, rate, smallest_text_in};
use crate::stack::pointing_fit::Misses;

pub fn add_reading(summary: &mut Summary, calibration: &Calibration) {
    let mut title = format!("Read by {}", calibration.readers());
    if let Some(tiling) = calibration.model.tiling {
        title += &format!(", tiled at the {tiling} size");
    }
    let at_need = format!("read at {}", calibration.need());
    let columns = [
        "smallest text it reads",
        "in px",
        &at_need,
        "wrong / omitted / other",
    ];
    add_table(summary, calibration, title, &columns, |setting| {
        reading_row(setting, calibration)
    });
}

fn reading_row(setting: &Setting, calibration: &Calibration) -> Option<Vec<String>> {
    let reading = setting.reading.as_ref()?;
    let at_need = reading.at_size(calibration.need_pt)?;
    let counts = reading.counts;
    Some(vec![
        smallest_text_in(calibration.unit(), Some(reading)),
        reading.min_px.map_or("-".into(), |px| format!("{px:.1}")),
        rate(&at_need.accuracy),
        format!(
            "{} / {} / {} of {}",
            counts.wrong,
            counts.omitted,
            counts.unanswered(),
            counts.strings
        ),
    ])
}

pub fn add_pointing(summary: &mut Summary, calibration: &Calibration) {
    let title = format!("Pointing by {}", calibration.readers());
    let columns = [
        "points",
        "convention",
        "correction x",
        "correction y",
        "offset x, px",
        "offset y, px",
    ];
    add_table(summary, calibration, title, &columns, fit_row);

    let columns = [
        "reply",
        "median miss, pt",
        "95th percentile, pt",
        "hits on a 44 pt target",
    ];
    add_table(
        summary,
        calibration,
        "Taps",
        &columns,
        |setting| match &setting.pointing {
            Some(pointing) => vec![
                misses_row("raw", &pointing.raw),
                misses_row("corrected", &pointing.corrected),
            ],
            None => Vec::new(),
        },
    );

    add_table(
        summary,
        calibration,
        "From reply to tap",
        &["formula"],
        |setting| Some(vec![setting.pointing.as_ref()?.formula.clone()]),
    );
}

fn fit_row(setting: &Setting) -> Option<Vec<String>> {
    let markers = setting.markers?;
    let given = format!("{} of {}", markers.answered, markers.asked);
    let Some(pointing) = &setting.pointing else {
        return Some(vec![given, "no fit".into()]);
    };
    let correction = |axis: usize| {
        let [low, high] = pointing.correction_interval[axis];
        format!("{:.3} ({low:.3} to {high:.3})", pointing.correction[axis])
    };
    let offset = |axis: usize| {
        let interval = bounds(pointing.offset_interval[axis].map(Some));
        format!("{:.1} {interval}", pointing.offset[axis])
    };
    Some(vec![
        format!("{given}, {} wild", pointing.wild),
        format!("{} {}", pointing.convention, pointing.order),
        correction(0),
        correction(1),
        offset(0),
        offset(1),
    ])
}

fn misses_row(which: &str, misses: &Misses) -> Vec<String> {
    vec![
        which.into(),
        format!("{:.1} {}", misses.median_pt, bounds(misses.median_interval)),
        format!("{:.1} {}", misses.p95_pt, bounds(misses.p95_interval)),
        rate(&misses.hit_rate),
    ]
}

pub fn add_cost(summary: &mut Summary, calibration: &Calibration) {
    let title = format!("One call ({})", source_of_predictions(calibration));
    let columns = [
        "predicted size",
        "predicted image tokens",
        "tokens in / out",
        "seconds",
        "cost of 1,000 such calls",
    ];
    add_table(summary, calibration, title, &columns, cost_row);
}

fn source_of_predictions(calibration: &Calibration) -> String {
    let Some(rule) = &calibration.provider_rule else {
        return "no provider rule is known for this model".into();
    };
    let mut source = format!("predictions from rule {} of {}", rule.name, rule.date);
    if calibration.model.is_hosted()
        && let Some(size) = rule.largest_untouched
    {
        source += &format!(", which leaves up to {size} alone");
    }
    source
}

fn cost_row(setting: &Setting) -> Option<Vec<String>> {
    let calls = &setting.calls;
    if calls.answered == 0 {
        return None;
    }
    let of_image = calls.image_tokens;
    let of_image = of_image.map_or(String::new(), |tokens| format!(" (image {tokens:.0})"));
    let size = setting.predicted.and_then(|predicted| predicted.delivered);
    Some(vec![
        size.map_or("unknown".into(), |size| size.to_string()),
        or_unknown(
            setting.predicted.map(|predicted| predicted.tokens as f64),
            0,
        ),
        format!(
            "{}{of_image} / {}",
            or_unknown(calls.input_tokens, 0),
            or_unknown(calls.output_tokens, 0)
        ),
        or_unknown(calls.seconds, 1),
        dollars(calls.usd_per_1000_steps),
    ])
}
