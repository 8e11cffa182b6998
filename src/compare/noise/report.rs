//! One agent's noise, in words.

use optotype_stats::repeats::{Detectable, Reach};
use optotype_stats::{Estimate, stated_p};

use super::{Design, Noise, Study};
use crate::render::output::{Output, Status};
use crate::render::summary::Summary;
use crate::render::words::{bounds, count, rate};

/// JSON has them all.
const MOST_LISTED: usize = 20;

pub fn output(study: &Study) -> Output {
    let noise = &study.noise;
    let mut summary = Summary::default();
    summary.lines([
        format!(
            "{} in {}. {} always passed, and {} never did.",
            flips(noise),
            count(noise.results, "result"),
            noise.always_passed,
            noise.never_passed
        ),
        format!(
            "Two runs disagree on {} of every 100 tasks.",
            in_points(noise.disagreement)
        ),
        format!("{}. Intervals are 95%.", chance_gap(noise)),
    ]);
    add_designs(&mut summary, study);
    add_runs(&mut summary, study);
    add_tasks(&mut summary, study);
    add_cautions(&mut summary, study);
    let headline = format!("{} of {} flip", noise.flips.k, count(noise.tasks, "task"));
    Output::new(study, summary.terminal(), Status::Clean).judged(headline, Vec::new())
}

/// For one side of a comparison.
pub fn line(side: &str, noise: &Noise) -> String {
    format!("Noise of {side}: {}. {}.", flips(noise), chance_gap(noise))
}

fn flips(noise: &Noise) -> String {
    let [low, high] = noise.flips.interval.map(|end| end * 100.0);
    let tasks = count(noise.tasks, "task");
    format!(
        "{} of {tasks} flip ({low:.0}% to {high:.0}%)",
        noise.flips.k
    )
}

fn chance_gap(noise: &Noise) -> String {
    let gap = in_points(noise.chance_gap);
    let cause = if noise.runs_differ {
        "Whole runs differ, so"
    } else {
        "By chance,"
    };
    format!("{cause} two runs' scores are up to {gap} points apart, 19 times in 20")
}

fn in_points(estimate: Estimate) -> String {
    points(estimate.value, estimate.interval.map(Some))
}

fn points(value: f64, interval: [Option<f64>; 2]) -> String {
    let ends = interval.map(|end| Some(end? * 100.0));
    format!("{:.1} {}", value * 100.0, bounds(ends))
}

fn add_designs(summary: &mut Summary, study: &Study) {
    let least = |change: Option<Detectable>| {
        change.map_or("none is enough".into(), |it| points(it.value, it.interval))
    };
    let row = |design: &Design| {
        let reach = match design.reach {
            _ if design.runs_a_side == 1 => "any",
            Reach::EveryTask => "a little on every task",
            Reach::WholeTasks => "whole tasks break or mend",
        };
        let runs = design.runs_a_side.to_string();
        vec![runs, reach.into(), least(design.drop), least(design.gain)]
    };
    let title = format!(
        "The least change that `compare` would detect about 4 times in 5, with {}",
        count(study.noise.tasks, "task")
    );
    let header = [
        "runs a side",
        "kind of change",
        "drop, points",
        "gain, points",
    ];
    summary.table(title, &header, study.detectable.iter().map(row));
}

fn add_runs(summary: &mut Summary, study: &Study) {
    let rows = study.runs.iter().take(MOST_LISTED).map(|run| {
        vec![
            run.file.clone(),
            run.repeat.to_string(),
            rate(&run.passed),
            run.missing.to_string(),
        ]
    });
    let title = match study.runs.len() {
        ..=MOST_LISTED => "Runs".into(),
        runs => format!("The first {MOST_LISTED} of {runs} runs"),
    };
    let header = ["file", "repeat", "passed", "no result (not failures)"];
    summary.table(title, &header, rows);
}

fn add_tasks(summary: &mut Summary, study: &Study) {
    let flipped = study.flipped.iter();
    let flipped = flipped.map(|(task, it)| format!("{task} ({} of {})", it.passed, it.results));
    let lists = [
        ("Flipped, with their passes", flipped.collect()),
        (
            "Left out, with fewer than two results",
            study.unrepeated.clone(),
        ),
        (
            "Left out, since their targets differ between the files",
            Vec::from_iter(study.different_targets.iter().cloned()),
        ),
    ];
    for (title, tasks) in lists {
        match tasks.len() {
            0 => {}
            1..=MOST_LISTED => summary.text(format!("{title}: {}.", tasks.join(", "))),
            all => summary.text(format!(
                "{title}: {}, and {} more.",
                tasks[..MOST_LISTED].join(", "),
                all - MOST_LISTED
            )),
        }
    }
}

fn add_cautions(summary: &mut Summary, study: &Study) {
    let noise = &study.noise;
    if let Some(p) = noise.runs_p.filter(|_| noise.runs_differ) {
        summary.text(format!(
            "Take care: the runs' scores differ by more than their flips explain (Cochran's Q, {}). \
             The agent or its surroundings changed between runs, or only failures were run again. \
             `compare` would take that for a difference, and the least changes above do not hold.",
            stated_p(p)
        ));
    }
    if noise.flips.k == 0 {
        summary.text(
            "Take care: copies of one run, or replies from a cache, would show no flips either.",
        );
    }
    for caution in &study.cautions {
        summary.text(format!("Take care: {caution}"));
    }
}
