//! What was sent, and what the pixel observer made of it.

use optotype_image::{Format, PathInternals};

use super::own_tables::named_pages;
use super::settings::{add_table, all_share};
use crate::calibrate::analysis::{Calibration, Setting};
use crate::calibrate::rows::Run;
use crate::render::summary::Summary;
use crate::render::words::{NOT_MEASURED, PIXEL_OBSERVER, count, kilobytes, smallest_text};
use crate::stack::delivery::Delivery;

/// What was measured, and how.
pub fn conditions(run: &Run, calibration: &Calibration) -> String {
    let path = shared_path(run, calibration);
    if let Some(shots) = &calibration.shots {
        let items = count(shots.items, "item");
        let images = count(shots.images, "image");
        let form = shots
            .bbox
            .as_ref()
            .map(|form| format!(", with bbox as {form}"));
        let labels = shots.labels.join(", ");
        return format!(
            "{items} on {images} from {labels}{}{path}.",
            form.unwrap_or_default()
        );
    }
    let images = match &calibration.pages {
        Some(census) => {
            let shown = count(calibration.charts, "screenshot");
            let pages = named_pages(census);
            if census.is_of_files {
                return format!("{shown} made from {pages}{path}.");
            }
            format!("{shown} of {pages}")
        }
        None => {
            let charts = count(calibration.charts, "chart");
            format!(
                "{charts} of spec {} in {}",
                calibration.spec, calibration.font
            )
        }
    };
    let capture = calibration.capture.to_string();
    format!(
        "{} {}{path}; {images}, captured by {}.",
        run.terms.screen_name,
        calibration.screen.pixels(),
        calibration.browser.as_ref().unwrap_or(&capture),
    )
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
