//! What `calibrate --dry-run` prints.

use super::overview::about_steps;
use super::own_tables::add_census;
use crate::calibrate::DryRun;
use crate::model::estimate::Estimate;
use crate::render::output::{NextStep, Output, Status};
use crate::render::summary::Summary;
use crate::render::words::{dollars, thousands};

pub fn dry_run(plan: &DryRun) -> Output {
    let mut summary = Summary::default();
    summary.lines([
        format!("{} Nothing was sent.", plan.outlay()),
        about_outlay(&plan.estimate),
    ]);
    add_settings(&mut summary, plan);
    let costs = Vec::from_iter(plan.settings.iter().map(|setting| setting.per_1000_steps));
    summary.lines(about_steps(&costs));
    if let Some(size) = plan.largest_untouched {
        summary.text(format!(
            "The largest size that the provider leaves alone is {size}."
        ));
    }
    add_census(&mut summary, plan.pages.as_ref());
    let mut output = Output::new(plan, summary.terminal(), Status::Clean);
    output.next = Some(NextStep::again("To run it", &["--dry-run"], ""));
    output
}

fn add_settings(summary: &mut Summary, plan: &DryRun) {
    let title = match &plan.provider_rule {
        Some(rule) => format!("Predicted by rule {rule}"),
        None => "No provider rule is known for this model, so tokens are a rough guess".into(),
    };
    let unit = plan.pages.as_ref().map_or("pt", |census| census.unit());
    let arrives = plan.need_pt.map(|pt| format!("{pt} {unit} arrives as"));
    let mut header = vec!["setting"];
    if let Some(arrives) = &arrives {
        header.extend(["sent", "predicted size", arrives, "image tokens"]);
    }
    header.extend(["tokens, 1,000 steps", "cost"]);
    let rows = plan.settings.iter().map(|setting| {
        let mut row = vec![setting.path.to_string()];
        if let Some(need_px) = setting.need_px {
            let delivered = setting.predicted.delivered;
            row.extend([
                setting.sent.to_string(),
                delivered.map_or("unknown".into(), |size| size.to_string()),
                format!("{need_px:.1} px"),
                setting.predicted.tokens.to_string(),
            ]);
        }
        let steps = setting.per_1000_steps;
        row.extend([thousands(steps.tokens), dollars(steps.usd)]);
        row
    });
    summary.table(title, &header, rows);
}

fn about_outlay(estimate: &Estimate) -> String {
    let output = thousands(estimate.usual().output_tokens);
    let mut words =
        format!("About {output} of the tokens are replies, if the model does not think first.");
    if estimate.usual_usd().is_none() {
        words += " For dollars, give --price-in and --price-out.";
    }
    words
}
