//! What `compare` prints.

use std::path::Path;

use optotype_stats::written_p;

use crate::analysis::comparison::{Comparison, Group};
use crate::analysis::flips::Flip;
use crate::report::summary::Summary;
use crate::report::words::{count, difference, rate};
use crate::report::{Output, Status};

pub fn output(comparison: &Comparison, [a, b]: [&Path; 2]) -> Output {
    let (all, mut summary) = (&comparison.all, Summary::default());
    let files = [
        ("A", a, &all.passed_a, all.only_a),
        ("B", b, &all.passed_b, all.only_b),
    ];
    summary.table(
        format!("{}. Intervals are 95%.", count(all.pairs, "pair")),
        &["", "file", "passed", "passed only here"],
        files.map(|(name, path, passed, only)| {
            vec![
                name.into(),
                path.display().to_string(),
                rate(passed),
                only.to_string(),
            ]
        }),
    );
    let stratum = |(name, group): (&String, &Group)| {
        vec![
            name.clone(),
            rate(&group.passed_a),
            rate(&group.passed_b),
            difference(group.difference, 100.0),
            written_p(group.p_holm.unwrap_or(group.p)),
            group.conclusion.into(),
        ]
    };
    let header = [
        "stratum",
        "A passed",
        "B passed",
        "B less A, points",
        "p, Holm",
        "difference at 0.05",
    ];
    summary.table(
        "Strata apart",
        &header,
        comparison.strata.iter().map(stratum),
    );

    let groups = [("all", all)].into_iter().chain(
        comparison
            .strata
            .iter()
            .map(|(name, group)| (name.as_str(), group)),
    );
    let gaps = groups.flat_map(|(name, group)| {
        group.amounts.iter().map(move |gap| {
            vec![
                name.into(),
                gap.name.into(),
                gap.pairs.to_string(),
                difference(gap.difference, 1.0),
            ]
        })
    });
    summary.table(
        "Described, not tested",
        &["tasks", "per task", "pairs", "B less A"],
        gaps,
    );

    let tasks = [
        ("only in A", &comparison.unmatched_a),
        ("only in B", &comparison.unmatched_b),
        ("skipped in A", &comparison.skipped_a),
        ("skipped in B", &comparison.skipped_b),
    ];
    let tasks = tasks
        .iter()
        .filter(|(_, tasks)| !tasks.is_empty())
        .map(|(why, tasks)| vec![(*why).into(), tasks.join(", ")]);
    summary.table(
        "Left out, and not counted as failures",
        &["why", "tasks"],
        tasks,
    );
    let flip = |flip: &Flip| {
        vec![
            flip.task.clone(),
            flip.passed_in.into(),
            flip.step.map_or("-".into(), |step| step.to_string()),
            flip.cause.clone(),
        ]
    };
    summary.table(
        "Flips",
        &["task", "passed in", "diverged at step", "cause"],
        comparison.flips.iter().map(flip),
    );
    for (name, problem) in &comparison.unreadable {
        summary.text(format!(
            "`{name}` is not compared: {problem}. Write plain numbers, such as 1234 or 1.5."
        ));
    }
    summary.text(format!(
        "B less A{}: {} points. Exact {} p = {}. Difference at 0.05: {}.",
        if comparison.strata.is_empty() {
            ""
        } else {
            ", strata pooled"
        },
        difference(all.difference, 100.0),
        if all.pairs == all.tasks {
            "McNemar"
        } else {
            "sign flip by task,"
        },
        written_p(all.p),
        all.conclusion
    ));
    Output::new(comparison, summary.terminal(), Status::Clean)
}
