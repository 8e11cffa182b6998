//! What was sent, and what the pixel observer made of it.

use optotype_image::Format;

use super::settings::{add_table, has_one_chroma, has_one_filter};
use crate::analysis::calibration::{Calibration, Setting};
use crate::report::summary::Summary;
use crate::report::words::{NOT_MEASURED, PIXEL_OBSERVER, count, kilobytes, smallest_text};
use crate::schema::calibration::Run;
use crate::schema::delivery::Delivery;

pub fn pixel_results(run: &Run, calibration: &Calibration) -> Summary {
    let mut summary = Summary::default();
    let capture = calibration.capture.to_string();
    let conditions = format!(
        "{} {}{}; {} of spec {} in {}, captured by {}.",
        run.terms.screen_name,
        calibration.screen.pixels(),
        shared_path(run, calibration),
        count(calibration.charts, "chart"),
        calibration.spec,
        calibration.font,
        calibration.browser.as_ref().unwrap_or(&capture),
    );
    let caution = "Intervals are 95%; an open end lies beyond what was measured.";
    summary.lines([conditions, caution.into()]);
    let arrives = format!("{} pt arrives as", calibration.need_pt);
    let columns = [
        "sent",
        "kB",
        "path ms",
        &arrives,
        if calibration.search.is_some() {
            "read in the pixels"
        } else {
            "smallest text in the pixels"
        },
        "marker error, median / max",
    ];
    add_table(
        &mut summary,
        calibration,
        PIXEL_OBSERVER,
        &columns,
        |setting| [row(setting)],
    );
    summary
}

/// What all the settings have in common, as in `, lanczos, JPEG 70 4:2:0`.
fn shared_path(run: &Run, calibration: &Calibration) -> String {
    let Some(Setting { path, .. }) = calibration.settings.first() else {
        return String::new();
    };
    let resizer = match run.setup.delivery() {
        Delivery::Command(command) => format!(", through `{command}`"),
        Delivery::OurPath if has_one_filter(calibration) => format!(", {}", path.filter),
        Delivery::OurPath | Delivery::Server => String::new(),
    };
    let has_one_quality = calibration
        .settings
        .iter()
        .all(|other| other.path.quality == path.quality);
    let mut encoding = if has_one_quality {
        path.encoding()
    } else {
        "JPEG".into()
    };
    if path.format == Format::Jpeg && has_one_chroma(calibration) {
        encoding += &format!(" {}", path.chroma);
    }
    format!("{resizer}, {encoding}")
}

fn row(setting: &Setting) -> Vec<String> {
    let observer = &setting.observer;
    let marker_error = match &observer.marker_error {
        Some(error) => format!(
            "{:.2} / {:.2} px (n={})",
            error.median_px, error.max_px, observer.markers_found
        ),
        None => NOT_MEASURED.into(),
    };
    vec![
        setting.sent.to_string(),
        kilobytes(setting.bytes),
        format!("{:.0}", setting.path_ms),
        format!("{:.1} px", setting.need_px),
        smallest_text(observer.reading.as_ref()),
        marker_error,
    ]
}
