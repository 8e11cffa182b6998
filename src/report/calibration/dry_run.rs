//! What `calibrate --dry-run` prints.

use crate::report::output::{Output, Status};
use crate::report::summary::Summary;
use crate::report::words::dollars;
use crate::run::calibrate::DryRun;

pub fn dry_run(plan: &DryRun) -> Output {
    let mut summary = Summary::default();
    let title = match &plan.provider_rule {
        Some(rule) => format!("Predicted by rule {rule}"),
        None => "No provider rule is known for this model, so tokens are a rough guess".into(),
    };
    let rows = plan.settings.iter().map(|setting| {
        let delivered = setting.predicted.delivered;
        vec![
            setting.path.to_string(),
            setting.sent.to_string(),
            delivered.map_or("unknown".into(), |size| size.to_string()),
            setting.predicted.tokens.to_string(),
        ]
    });
    summary.table(
        title,
        &["setting", "sent", "predicted size", "image tokens"],
        rows,
    );
    if let Some(size) = plan.largest_untouched {
        summary.text(format!(
            "The largest size that the provider leaves alone is {size}."
        ));
    }
    let [fewest, most] = plan.calls_range;
    let calls = if fewest == most {
        format!("{} calls", plan.calls)
    } else {
        format!(
            "From {fewest} to {most} calls, as the replies lead it. Usually about {}",
            plan.calls
        )
    };
    summary.text(format!(
        "{calls}, about {} input and {} output tokens. Cost: {}. Nothing was sent.",
        plan.input_tokens,
        plan.output_tokens,
        cost(plan)
    ));
    Output::new(plan, summary.terminal(), Status::Clean)
}

fn cost(plan: &DryRun) -> String {
    if plan.usd.is_none() {
        return "unknown; give --price-in and --price-out".into();
    }
    let [fewest, most] = plan.calls_range;
    let and_every_call = if fewest == most {
        ""
    } else {
        "it takes the most calls and "
    };
    format!(
        "about {}, or {} if {and_every_call}every reply uses all of --max-tokens",
        dollars(plan.usd),
        dollars(plan.usd_at_most)
    )
}
