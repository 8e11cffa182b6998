//! The recommendation, in a sentence.

use super::settings::has_one_filter;
use crate::analysis::calibration::{Calibration, Setting};
use crate::report::words::count;
use crate::schema::model::ModelName;

pub fn recommendation(calibration: &Calibration) -> String {
    let Some(place) = calibration.recommended_setting else {
        return why_none(calibration);
    };
    let setting = &calibration.settings[place];
    let path = setting.path;
    let size = path.size_rule().replace("max edge", "screenshot_max_edge:");
    let mut advice = format!(
        "For {} pt text use {size} at {}",
        calibration.need_pt,
        path.encoding()
    );
    if !has_one_filter(calibration) {
        advice += &format!(", with {}", path.filter);
    }
    advice += &format!(" ({}).", standing(calibration, setting));
    if let Some(pointing) = &setting.pointing
        && (pointing.gain_is_off || pointing.offset_is_off)
    {
        advice += " Clicks miss at this setting unless they are corrected: see the findings.";
    }
    advice
}

fn why_none(calibration: &Calibration) -> String {
    if calibration
        .settings
        .iter()
        .any(|setting| setting.reading.is_some())
    {
        return format!(
            "No setting that was tried meets {} pt text.",
            calibration.need_pt
        );
    }
    let never_answered = calibration.answered_by.is_empty() && !calibration.complete;
    if calibration.model.name == ModelName::None || never_answered {
        return "No model was measured, so no setting is recommended: \
                the pixel observer shows only what survives in the pixels."
            .into();
    }
    "Reading was not measured, so no setting is recommended.".into()
}

/// How much the recommendation rests on.
fn standing(calibration: &Calibration, setting: &Setting) -> String {
    let charts = count(
        setting.reading.as_ref().map_or(0, |reading| reading.charts),
        "chart",
    );
    if !calibration.provisional {
        return charts;
    }
    if !calibration.complete {
        return format!("provisional: {charts} of an unfinished run");
    }
    match calibration.charts_to_settle {
        Some(enough) => {
            format!(
                "provisional: {charts}; about --charts {enough} would settle it if results hold"
            )
        }
        None => format!(
            "provisional: {charts}; so close to {} pt that --charts 500 might not settle it",
            calibration.need_pt
        ),
    }
}
