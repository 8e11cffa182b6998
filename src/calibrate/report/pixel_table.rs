//! What was sent, and what the pixel observer made of it.

use optotype_image::{Format, PathInternals};

use super::settings::{add_table, all_share};
use super::subject;
use crate::calibrate::analysis::{Calibration, Setting};
use crate::calibrate::rows::Run;
use crate::render::summary::Summary;
use crate::render::words::{NOT_MEASURED, PIXEL_OBSERVER, kilobytes, smallest_text};
use crate::stack::delivery::Delivery;

/// What was measured, and how.
pub fn conditions(run: &Run, calibration: &Calibration) -> String {
    let path = shared_path(run, calibration);
    let images = subject::images(calibration);
    if let Some(capturer) = subject::capturer(calibration) {
        let screen = &run.terms.screen_name;
        let pixels = calibration.screen.pixels();
        return format!("{screen} {pixels}{path}; {images}, captured by {capturer}.");
    }
    match calibration.shots.as_ref().and_then(|it| it.bbox.as_ref()) {
        Some(form) => format!("{images}, with bbox as {form}{path}."),
        None => format!("{images}{path}."),
    }
}

pub fn pixel_results(run: &Run, calibration: &Calibration) -> Summary {
    let mut summary = Summary::default();
    let arrives = format!("{} arrives as", calibration.need());
    if calibration.pages.is_some() {
        // The observer reads only our charts.
        let columns = ["sent", "kB", "path ms", &arrives];
        add_table(
            &mut summary,
            calibration,
            "What is sent",
            &columns,
            |setting| [row(setting)[..columns.len()].to_vec()],
        );
        summary.text(conditions(run, calibration));
        return summary;
    }
    let columns = [
        "sent",
        "kB",
        "path ms",
        &arrives,
        if run.setup.search {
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
    summary.text(conditions(run, calibration));
    summary
}

/// What all the settings have in common, as in `, lanczos, JPEG 70 4:2:0`.
fn shared_path(run: &Run, calibration: &Calibration) -> String {
    let Some(Setting { path, .. }) = calibration.settings.first() else {
        return String::new();
    };
    let resizer = match run.setup.delivery() {
        Delivery::Command(command) => format!(", through `{command}`"),
        Delivery::OurPath if all_share(calibration, |path| path.filter) => {
            format!(", {}", path.filter)
        }
        Delivery::OurPath | Delivery::Server => String::new(),
    };
    let mut encoding = if all_share(calibration, |path| path.quality) {
        path.encoding()
    } else {
        "JPEG".into()
    };
    if path.format == Format::Jpeg && all_share(calibration, |path| path.chroma) {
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
