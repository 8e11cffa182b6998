//! What `calibrate` prints, and its report.html.

mod advice;
mod dry_run;
mod gallery;
mod model_tables;
mod page;
mod pixel_table;
mod plots;
mod search;
mod settings;

use optotype_base::error::Result;
use serde_json::Value;

pub use self::dry_run::dry_run;
pub use self::pixel_table::pixel_results;
use super::output::Output;
use super::summary::Summary;
use crate::run::calibrate::CalibrationResult;
use crate::schema::delivery::Delivery;

/// `pixels_shown` leaves the pixel observer's table out of the text, for a terminal that has it.
pub fn output(result: &CalibrationResult, pixels_shown: bool) -> Result<Output> {
    let CalibrationResult {
        folder,
        run,
        calibration,
    } = result;
    let with_model_results = |mut summary: Summary| {
        model_tables::add(&mut summary, calibration);
        summary.findings(&calibration.findings);
        summary
    };
    let advice = advice::recommendation(calibration);
    let whole = with_model_results(pixel_results(run, calibration));
    let page = page::html(result, &advice, &whole)?;

    let mut text = if pixels_shown {
        with_model_results(Summary::default())
    } else {
        whole
    };
    text.text(advice);
    let mut output = Output::judged(calibration, text.terminal(), &calibration.findings);
    if run.setup.delivery() != Delivery::OurPath {
        // Another program's filter cannot be seen in its images.
        for place in 0..calibration.settings.len() {
            output.json["settings"][place]["filter"] = Value::Null;
        }
    }
    output.with_report(folder, &page)
}
