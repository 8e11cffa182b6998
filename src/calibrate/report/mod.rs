//! What `calibrate` prints, and its report.html.

mod advice;
mod clicks;
mod conversation;
mod cost_plot;
mod crops;
pub mod dry_run;
mod figures;
mod gallery;
mod lost;
mod model_tables;
mod next;
mod overview;
mod own_tables;
mod page;
mod pixel_table;
mod plots;
mod saving;
mod search;
mod settings;
mod subject;

use optotype_base::error::Result;
use serde_json::{Value, json};

use self::advice::Advice;
pub use self::dry_run::dry_run;
use self::figures::Figures;
pub use self::pixel_table::pixel_results;
use super::CalibrationResult;
use super::rows::Setup;
use crate::findings::outcome::Standard;
use crate::render::outcome;
use crate::render::output::Output;
use crate::render::summary::Summary;
use crate::stack::delivery::Delivery;

pub fn output(result: &CalibrationResult, standard: &Standard) -> Result<Output> {
    let CalibrationResult {
        folder,
        run,
        calibration,
    } = result;
    let mut json = json!(calibration);
    blank_what_is_unknown(&mut json, &run.setup);
    let settled = standard.settle(json, &calibration.findings);
    let findings = outcome::summary(&settled);
    let advice = Advice::of(run, calibration);
    let headline = format!("{}{}", outcome::baseline_lead(&settled), advice.answer);
    let overview = overview::of(run, calibration);

    let mut text = Summary::default();
    text.lines([&headline].into_iter().chain(&advice.remarks).cloned());
    if let Some(line) = &advice.config {
        text.text(format!("  {line}"));
    }
    text.extend(&overview);
    own_tables::add_breakdowns(&mut text, calibration, Figures::Plain);
    text.extend(&findings);

    let mut output = Output::settled(settled, text.terminal());
    output.next = Some(next::step(run, calibration));
    let page = page::html(result, &headline, &advice, &overview, &findings)?;
    output.with_report(folder, &page)
}

fn blank_what_is_unknown(json: &mut Value, setup: &Setup) {
    let mut of_each_setting = Vec::new();
    if setup.delivery() != Delivery::OurPath {
        // Another program's filter cannot be seen in its images.
        of_each_setting.push("filter");
    }
    if setup.shots.is_some() {
        of_each_setting.push("need_px");
        for of_charts in ["need_pt", "screen", "capture", "spec", "font"] {
            json[of_charts] = Value::Null;
        }
    }
    for setting in json["settings"].as_array_mut().into_iter().flatten() {
        for key in &of_each_setting {
            setting[key] = Value::Null;
        }
    }
}
