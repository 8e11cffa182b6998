//! What a `calibrate` run measured, and with which model.

use super::own_tables::named_pages;
use crate::calibrate::analysis::Calibration;
use crate::model::spec::ModelName;
use crate::render::subject::{Subject, models};
use crate::render::words::count;

pub fn of(calibration: &Calibration) -> Subject {
    let mut on = images(calibration);
    if let Some(capturer) = capturer(calibration) {
        on += &format!(", at {}, captured by {capturer}", calibration.screen);
    }
    let through = calibration.through.iter();
    let model = match &calibration.model.name {
        ModelName::None => "none was called".into(),
        name => models([name], &calibration.answered_by),
    };
    Subject {
        command: "calibrate",
        given: through.map(|it| ("Through", it.to_string())).collect(),
        on,
        model,
    }
}

/// As in `3 charts of spec digits in inter`.
pub fn images(calibration: &Calibration) -> String {
    if let Some(shots) = &calibration.shots {
        let items = count(shots.items, "item");
        let images = count(shots.images, "image");
        return format!("{items} on {images} from {}", shots.labels.join(", "));
    }
    let Some(census) = &calibration.pages else {
        let charts = count(calibration.charts, "chart");
        let Calibration { spec, font, .. } = calibration;
        return format!("{charts} of spec {spec} in {font}");
    };
    let shown = count(calibration.charts, "screenshot");
    let source = if census.is_of_files {
        "made from"
    } else {
        "of"
    };
    format!("{shown} {source} {}", named_pages(census))
}

/// `None` if the images came as files.
pub fn capturer(calibration: &Calibration) -> Option<String> {
    let has_files = calibration.pages.as_ref().is_some_and(|it| it.is_of_files);
    if has_files || calibration.shots.is_some() {
        return None;
    }
    let browser = calibration.browser.clone();
    Some(browser.unwrap_or_else(|| calibration.capture.to_string()))
}
