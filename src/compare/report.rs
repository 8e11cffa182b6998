//! What `compare` prints.

use std::path::Path;

use optotype_stats::{Rate, stated_p, written_p};
use serde_json::json;

use super::comparison::{Comparison, Conclusion, Group};
use super::noise;
use super::scoresheet::HarnessReading;
use crate::render::output::{Gate, Output, Status};
use crate::render::summary::Summary;
use crate::render::words::{count, difference, rate};

pub fn output(comparison: &Comparison, paths: [&Path; 2], gate: Option<Gate>) -> Output {
    let mut summary = Summary::default();
    add_sides(&mut summary, &comparison.all, paths);
    add_totals(&mut summary, comparison);
    add_harnesses(&mut summary, comparison);
    add_noise(&mut summary, comparison);
    add_strata(&mut summary, comparison);
    add_amounts(&mut summary, comparison);
    add_left_out(&mut summary, comparison);
    add_unused_rows(&mut summary, comparison);
    add_flips(&mut summary, comparison);
    for (name, problem) in &comparison.unreadable {
        summary.text(format!(
            "`{name}` is not compared: {problem}. Write plain numbers, such as 1234 or 1.5."
        ));
    }
    add_cautions(&mut summary, comparison);
    summary.text(conclusion(comparison));
    add_why_open(&mut summary, comparison);
    if let Some(gate) = &gate {
        summary.text(format!("Gate {}. {}", gate.result(), gate.message));
    }
    let mut output = Output::new(comparison, summary.terminal(), Status::Clean);
    let Some(gate) = gate else {
        return output.judged(headline(comparison.all.conclusion), Vec::new());
    };
    output.json["gate"] = json!({"result": gate.result(), "message": gate.message});
    let headline = match gate.status {
        Status::Clean => headline(comparison.all.conclusion),
        Status::Fault => "B is worse",
        Status::BadInput | Status::Inconclusive => "inconclusive",
    };
    output.judged(headline, vec![gate])
}

fn headline(conclusion: Conclusion) -> &'static str {
    match conclusion {
        Conclusion::NotDetected => "no difference detected",
        Conclusion::Open => "open, for want of results",
        Conclusion::APassesMore | Conclusion::BPassesMore => conclusion.word(),
    }
}

fn add_noise(summary: &mut Summary, comparison: &Comparison) {
    let sides = [("A", &comparison.noise_a), ("B", &comparison.noise_b)].into_iter();
    let lines = sides.filter_map(|(side, it)| Some(noise::report::line(side, it.as_ref()?)));
    let lines = Vec::from_iter(lines);
    if !lines.is_empty() {
        summary.lines(lines);
    }
}

fn add_sides(summary: &mut Summary, all: &Group, [path_a, path_b]: [&Path; 2]) {
    let mut pairs = count(all.pairs, "pair");
    if all.tasks < all.pairs {
        pairs += &format!(", which are repeats of {}", count(all.tasks, "task"));
    }
    summary.table(
        format!("{pairs}. Intervals are 95%."),
        &["", "file", "passed", "passed only here"],
        [
            side_row("A", path_a, &all.passed_a, all.only_a),
            side_row("B", path_b, &all.passed_b, all.only_b),
        ],
    );
}

fn side_row(side: &str, path: &Path, passed: &Rate, only_here: usize) -> Vec<String> {
    vec![
        side.into(),
        path.display().to_string(),
        rate(passed),
        only_here.to_string(),
    ]
}

/// A harness's totals have a table of their own.
fn add_totals(summary: &mut Summary, comparison: &Comparison) {
    for (side, total, harness) in [
        ("A", &comparison.total_a, &comparison.harness_a),
        ("B", &comparison.total_b, &comparison.harness_b),
    ] {
        if harness.is_none() && total.results > comparison.all.pairs {
            summary.text(format!(
                "With its unpaired results, {side} passed {} of {}.",
                total.passed, total.results
            ));
        }
    }
}

fn harnesses(comparison: &Comparison) -> impl Iterator<Item = (&str, &HarnessReading)> {
    let sides = [("A", &comparison.harness_a), ("B", &comparison.harness_b)].into_iter();
    sides.filter_map(|(side, harness)| Some((side, harness.as_ref()?)))
}

fn add_harnesses(summary: &mut Summary, comparison: &Comparison) {
    let rows = harnesses(comparison).map(|(side, harness)| {
        vec![
            side.into(),
            format!("{}: {}", harness.name, harness.part),
            harness.passed.to_string(),
            harness.failed.to_string(),
            harness.errors.len().to_string(),
            harness.unscored.len().to_string(),
        ]
    });
    let header = ["", "read from", "passed", "failed", "errors", "unscored"];
    summary.table("Before pairing", &header, rows);
}

fn add_cautions(summary: &mut Summary, comparison: &Comparison) {
    if comparison.same_results {
        summary.text(
            "Take care: A and B are the same results. To measure the noise of a file's repeats, \
             name it once.",
        );
    }
    for (side, harness) in harnesses(comparison) {
        if let Some(mark) = harness.pass_at
            && (harness.partial > 0 || mark != 1.0)
        {
            summary.text(format!(
                "In {side}, a score of {mark} or more is a pass (--pass-at). It has {}.",
                count(harness.partial, "partial score")
            ));
        }
        for caution in &harness.cautions {
            summary.text(format!("Take care with {side}: {caution}"));
        }
    }
    if let Some(first) = comparison.different_targets.first() {
        summary.text(format!(
            "Take care: A and B have different targets for {}, such as `{first}`. If the data set \
             was shuffled or changed, these pairs are wrong; give each sample an id of its own.",
            count(comparison.different_targets.len(), "id")
        ));
    }
}

fn add_strata(summary: &mut Summary, comparison: &Comparison) {
    let header = [
        "stratum",
        "A passed",
        "B passed",
        "B less A, points",
        "p, Holm",
        "difference at 0.05",
    ];
    let rows = comparison.strata.iter().map(|(name, group)| {
        vec![
            name.clone(),
            rate(&group.passed_a),
            rate(&group.passed_b),
            difference(group.difference, 100.0),
            written_p(group.p_holm.unwrap_or(group.p)),
            group.conclusion.to_string(),
        ]
    });
    summary.table("Strata apart", &header, rows);
}

fn add_amounts(summary: &mut Summary, comparison: &Comparison) {
    let strata = comparison.strata.iter().map(|(name, it)| (&**name, it));
    let mut rows = Vec::new();
    for (name, group) in [("all", &comparison.all)].into_iter().chain(strata) {
        for gap in &group.amounts {
            let amount = difference(gap.difference, 1.0);
            let pairs = gap.pairs.to_string();
            rows.push(vec![name.into(), gap.name.into(), pairs, amount]);
        }
    }
    let header = ["tasks", "per task", "pairs", "B less A"];
    summary.table("Described, not tested", &header, rows);
}

fn add_left_out(summary: &mut Summary, comparison: &Comparison) {
    let mut left_out = vec![
        ("only in A".to_owned(), &comparison.unmatched_a),
        ("only in B".to_owned(), &comparison.unmatched_b),
    ];
    for (side, skipped, harness) in [
        ("A", &comparison.skipped_a, &comparison.harness_a),
        ("B", &comparison.skipped_b, &comparison.harness_b),
    ] {
        match harness {
            None => left_out.push((format!("skipped in {side}"), skipped)),
            Some(harness) => left_out.extend([
                (format!("error in {side}"), &harness.errors),
                (format!("unscored in {side}"), &harness.unscored),
            ]),
        }
    }
    let rows = left_out
        .into_iter()
        .filter(|(_, tasks)| !tasks.is_empty())
        .map(|(why, tasks)| vec![why, tasks.join(", ")]);
    let title = "Left out, and not counted as failures";
    summary.table(title, &["why", "tasks"], rows);
}

fn add_unused_rows(summary: &mut Summary, comparison: &Comparison) {
    let superseded = "superseded by a later row with the same id";
    let other_model = "not of the chosen model or arm";
    for (side, rows, why) in [
        ("A", comparison.superseded_a, superseded),
        ("B", comparison.superseded_b, superseded),
        ("A", comparison.other_models_a, other_model),
        ("B", comparison.other_models_b, other_model),
    ] {
        if rows > 0 {
            summary.text(format!(
                "Not used from {side}: {} {why}.",
                count(rows, "row")
            ));
        }
    }
    for (side, tasks) in [
        ("A", &comparison.overruled_a),
        ("B", &comparison.overruled_b),
    ] {
        if !tasks.is_empty() {
            let tasks = Vec::from_iter(tasks.iter().map(String::as_str)).join(", ");
            summary.text(format!(
                "In {side}, a later row overruled the result of: {tasks}."
            ));
        }
    }
}

fn add_flips(summary: &mut Summary, comparison: &Comparison) {
    let rows = comparison.flips.iter().map(|flip| {
        let step = flip.divergence.step;
        vec![
            flip.task.clone(),
            flip.passed_in.to_string(),
            step.map_or("-".into(), |step| step.to_string()),
            flip.divergence.cause.clone(),
        ]
    });
    let header = ["task", "passed in", "diverged at step", "cause"];
    summary.table("Flips", &header, rows);
}

fn conclusion(comparison: &Comparison) -> String {
    let all = &comparison.all;
    let pooled = if comparison.strata.is_empty() {
        ""
    } else {
        ", strata pooled"
    };
    let test = if all.pairs == all.tasks {
        "McNemar"
    } else {
        "sign flip by task,"
    };
    format!(
        "B less A{pooled}: {} points. Exact {test} {}. Difference at 0.05: {}.",
        difference(all.difference, 100.0),
        stated_p(all.p),
        all.conclusion
    )
}

fn add_why_open(summary: &mut Summary, comparison: &Comparison) {
    let mut groups = comparison.strata.values().chain([&comparison.all]);
    if !groups.any(|group| group.conclusion == Conclusion::Open) {
        return;
    }
    let bounds = &comparison.all.bounds;
    let [least, most] = bounds.difference.map(|share| share * 100.0);
    summary.text(format!(
        "What is open depends on {} with a result missing or in doubt. Counting those, B less A \
         could be from {least:+.1} to {most:+.1} points. Run them until both sides have one result \
         for each, or take out of both the tasks and repeats that were never meant to be compared.",
        count(bounds.doubtful_pairs, "pair")
    ));
}
