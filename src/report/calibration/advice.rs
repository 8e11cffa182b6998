//! The recommendation, in a sentence.

use optotype_base::finding::Code;
use optotype_stats::sweep::Grounds;

use super::settings::{has_one_chroma, has_one_filter};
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
    if !has_one_chroma(calibration) {
        advice += &format!(" {}", path.chroma);
    }
    if !has_one_filter(calibration) {
        advice += &format!(", with {}", path.filter);
    }
    advice += &format!(". {}", standing(calibration, setting));
    if let Some(pointing) = &setting.pointing
        && (pointing.gain_is_off || pointing.offset_is_off)
    {
        advice += " Clicks miss at this setting unless they are corrected: see the findings.";
    }
    advice
}

fn why_none(calibration: &Calibration) -> String {
    let need_pt = calibration.need_pt;
    if calibration
        .findings
        .iter()
        .any(|finding| finding.kind == Code::SameReply)
    {
        return "The replies do not come from the images, so no setting is recommended.".into();
    }
    if calibration
        .settings
        .iter()
        .any(|setting| setting.reading.is_some())
    {
        return if calibration.search.is_some() && !calibration.complete {
            format!("The search has not yet found a setting for {need_pt} pt text.")
        } else {
            format!("No setting that was tried can be recommended for {need_pt} pt text.")
        };
    }
    let never_answered = calibration.answered_by.is_empty() && !calibration.complete;
    if calibration.model.name == ModelName::None || never_answered {
        return "No model was measured, so no setting is recommended: \
                the pixel observer shows only what survives in the pixels."
            .into();
    }
    "Reading was not measured, so no setting is recommended.".into()
}

/// How much the recommendation rests on, and for whom it holds.
fn standing(calibration: &Calibration, setting: &Setting) -> String {
    let Some(reading) = &setting.reading else {
        return String::new();
    };
    let reader = calibration.readers();
    let spec = &calibration.spec;
    if let Some(certified) = calibration.certified {
        return format!(
            "Confirmed: {reader} reads above {:.0}% of such strings on charts of spec {spec}, with \
             {:.0}% confidence.",
            100.0 * certified.above,
            100.0 * certified.confidence
        );
    }
    let at_need = reading.around_need.total();
    let margin = match calibration.grounds {
        Some(Grounds::Margin) => ", and the next smaller size too",
        Some(Grounds::NoMargin) => ", with no margin shown and no larger setting tried",
        _ => "",
    };
    let next = if calibration.complete {
        "Add --confirm to make sure."
    } else {
        "The run is unfinished."
    };
    format!(
        "This is provisional: on {} of spec {spec}, {reader} read {} of {} such strings{margin}. {next}",
        count(reading.charts, "chart"),
        at_need.read,
        at_need.shown()
    )
}
