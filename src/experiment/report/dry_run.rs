//! What `experiment run --dry-run` prints.

use super::plan::{primary_power, savings};
use crate::experiment::DryRun;
use crate::model::estimate::BudgetOutlook;
use crate::render::output::{Output, Status};
use crate::render::summary::Summary;
use crate::render::words::{count, dollars};

pub fn output(work: &DryRun) -> Output {
    let mut summary = Summary::default();
    if work.trials > 0 {
        add_arms(&mut summary, work);
        summary.lines([trials(work), calls(work), time(work), cost(work)]);
    } else {
        summary.text(trials(work));
    }
    for remark in remarks(work) {
        summary.text(remark);
    }
    summary.findings(&work.findings);
    summary.text("Nothing was sent or written.");
    Output::new(work, summary.terminal(), Status::Clean)
}

fn add_arms(summary: &mut Summary, work: &DryRun) {
    let rows = work.arms.iter().map(|arm| {
        if arm.is_command {
            return vec![arm.name.clone(), "a command".into(), arm.trials.to_string()];
        }
        let tokens = match (arm.image_tokens, &arm.provider_rule) {
            (None, _) => "0".into(),
            (Some(tokens), Some(rule)) => format!("{tokens}, by rule {rule}"),
            (Some(tokens), None) => format!("{tokens}, a rough guess: no provider rule is known"),
        };
        vec![
            arm.name.clone(),
            arm.model.to_string(),
            arm.trials.to_string(),
            arm.sent.map_or("none".into(), |size| size.to_string()),
            tokens,
        ]
    });
    let header = ["arm", "model", "trials", "image", "image tokens"];
    summary.table("", &header, rows);
}

fn trials(work: &DryRun) -> String {
    match &work.resumes {
        Some(folder) => format!(
            "Trials: {} left, after {} done in {folder}.",
            work.trials, work.trials_done
        ),
        None => format!("Trials: {}.", work.trials),
    }
}

fn calls(work: &DryRun) -> String {
    let [fewest, most] = work.estimate.calls_range();
    if has_commands(work) {
        return format!("Calls:  at most {most}, without retries. A command counts as one.");
    }
    let all_steps = work.estimate.usual();
    let tokens = format!(
        "about {} input and {} output tokens",
        all_steps.input_tokens, all_steps.output_tokens
    );
    if !work.estimate.calls_vary() {
        return format!("Calls:  {most}, without retries; {tokens}.");
    }
    let range = format!("from {fewest} to {most}, without retries; {tokens} for all {most}");
    match work.calls_at_this_pace {
        Some(calls) => format!("Calls:  {range}. At the pace so far, about {calls:.0}."),
        None => format!("Calls:  {range}."),
    }
}

fn time(work: &DryRun) -> String {
    let Some((seconds, [quickest, slowest])) = work.seconds.zip(work.seconds_range) else {
        let [fewest, most] = work
            .estimate
            .calls_range()
            .map(|calls| duration(calls as f64));
        let per_second = if work.estimate.calls_vary() {
            format!("from {fewest} to {most}")
        } else {
            most
        };
        return format!(
            "Time:   not known until each arm has finished a trial. \
             Each second that a call takes adds {per_second}, and `max_seconds` allows {} in all.",
            duration(work.seconds_allowed)
        );
    };
    format!(
        "Time:   about {} at the pace so far, and from {} to {} at its quickest and slowest. \
         Opening the pages comes on top.",
        duration(seconds),
        duration(quickest),
        duration(slowest)
    )
}

fn has_commands(work: &DryRun) -> bool {
    work.arms.iter().any(|arm| arm.is_command)
}

fn cost(work: &DryRun) -> String {
    if has_commands(work) {
        return match work.usd_at_this_pace {
            Some(_) => format!(
                "Cost:   about {} at the pace so far.",
                dollars(work.usd_at_this_pace)
            ),
            None => {
                "Cost:   not known until each arm has finished a trial, with --forward and prices."
                    .into()
            }
        };
    }
    let Some([least, most]) = work.estimate.usd_range() else {
        return "Cost:   not known; give --price-in and --price-out, or each arm its `prices`."
            .into();
    };
    if most == 0.0 {
        return "Cost:   nothing.".into();
    }
    let with_short_replies = if work.estimate.calls_vary() {
        format!(
            "from about {} at one step a trial to about {} at every step",
            dollars(Some(least)),
            dollars(work.estimate.usual_usd())
        )
    } else {
        format!("about {}", dollars(work.estimate.usual_usd()))
    };
    let and_tables = if sends_tables(work) {
        " and every element table is full"
    } else {
        ""
    };
    let mut text = format!(
        "Cost:   {with_short_replies}, or {} if every reply uses all of `max_tokens`{and_tables}.",
        dollars(Some(most))
    );
    if work.usd_at_this_pace.is_some() {
        let usd = dollars(work.usd_at_this_pace);
        text += &format!(" At the pace so far, about {usd}.");
    }
    text
}

fn sends_tables(work: &DryRun) -> bool {
    work.arms
        .iter()
        .any(|arm| !arm.screenshot_only && !arm.is_command)
}

fn remarks(work: &DryRun) -> Vec<String> {
    let mut remarks = Vec::new();
    if let Some(test) = work.stop_early.as_ref().filter(|_| work.trials > 0)
        && let Some(stopping) = &test.stopping
    {
        remarks.push(format!(
            "Those figures are for every trial. {} {}",
            primary_power(Some(test)),
            savings(stopping)
        ));
    }
    if work.trials > 0 && sends_tables(work) {
        remarks.push(
            "The size of an element table is not known until its page is open, \
             so the tokens and the lower costs leave tables out."
                .into(),
        );
    }
    let stops = match work.budget {
        Some(BudgetOutlook::TooSmall) => Some("is too small for"),
        Some(BudgetOutlook::MayRunOut) => Some("may run out before the end of"),
        Some(BudgetOutlook::Enough) | None => None,
    };
    if let Some(stops) = stops {
        remarks.push(format!(
            "The budget {stops} {}. The run then stops, and resumes with a higher \
             --max-calls or --max-usd.",
            count(work.trials, "trial")
        ));
    }
    if work.exploratory {
        remarks.push(
            "No registration covers this run, so it would be exploratory. For a verdict that \
             counts, `optotype experiment register` the plan and commit it first."
                .into(),
        );
    }
    remarks
}

fn duration(seconds: f64) -> String {
    if seconds < 120.0 {
        format!("{seconds:.0} s")
    } else if seconds < 7200.0 {
        format!("{:.0} min", seconds / 60.0)
    } else {
        format!("{:.1} h", seconds / 3600.0)
    }
}
