//! `optotype compare`

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use serde_json::json;

use crate::record::foreign::{self, Results};
use crate::report::summary::Summary;
use crate::report::words::{rate, signed};
use crate::report::{Output, Status};
use crate::stats::{PairCounts, Rate, written_p};

#[derive(Args)]
pub struct Arguments {
    /// JSON Lines or CSV with task_id and passed
    a: PathBuf,
    /// The same tasks under the other condition
    b: PathBuf,
    /// The model whose rows to take from A, if it holds several
    #[arg(long, value_name = "NAME")]
    model_a: Option<String>,
    /// The model whose rows to take from B, if it holds several
    #[arg(long, value_name = "NAME")]
    model_b: Option<String>,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let (a, b) = (
        foreign::read(&arguments.a, arguments.model_a.as_deref())?,
        foreign::read(&arguments.b, arguments.model_b.as_deref())?,
    );
    let pairs: Vec<(bool, bool)> = a.iter().filter_map(|(task, passed)| Some(((*passed)?, (*b.get(task)?)?))).collect();
    let counts = PairCounts::of(pairs.iter().copied());
    let difference =
        counts.difference().context("no task has a result in both files; check that they use the same task ids")?;
    let (rate_a, rate_b) = (
        Rate::clustered(pairs.iter().map(|pair| (pair.0.into(), 1))),
        Rate::clustered(pairs.iter().map(|pair| (pair.1.into(), 1))),
    );
    let tasks = |of: &Results, keep: &dyn Fn(&String, Option<bool>) -> bool| {
        of.iter().filter(|(task, passed)| keep(task, **passed)).map(|(task, _)| task.clone()).collect::<Vec<_>>()
    };
    let (unmatched_a, unmatched_b) = (
        tasks(&a, &|task, passed| passed.is_some() && !b.contains_key(task)),
        tasks(&b, &|task, passed| passed.is_some() && !a.contains_key(task)),
    );
    let (skipped_a, skipped_b) = (tasks(&a, &|_, passed| passed.is_none()), tasks(&b, &|_, passed| passed.is_none()));
    let p = counts.mcnemar();
    let conclusion = match counts.only_b > counts.only_a {
        _ if p > 0.05 => "not detected",
        true => "B passes more",
        false => "A passes more",
    };

    let mut summary = Summary::default();
    let row = |name: &str, path: &PathBuf, passed: &Rate, only: usize| {
        vec![name.into(), path.display().to_string(), rate(passed), only.to_string()]
    };
    let rows = [row("A", &arguments.a, &rate_a, counts.only_a), row("B", &arguments.b, &rate_b, counts.only_b)];
    summary.table(
        format!("{} pairs. Intervals are 95%.", pairs.len()),
        &["", "file", "passed", "passed only here"],
        rows,
    );
    let left_out = [
        ("only in A", &unmatched_a),
        ("only in B", &unmatched_b),
        ("skipped in A", &skipped_a),
        ("skipped in B", &skipped_b),
    ];
    let left_out = left_out
        .iter()
        .filter(|(_, tasks)| !tasks.is_empty())
        .map(|(why, tasks)| vec![(*why).into(), tasks.join(", ")]);
    summary.table("Left out, and not counted as failures", &["why", "tasks"], left_out);
    summary.text(format!(
        "B less A: {} points. Exact McNemar p = {}. Difference at 0.05: {conclusion}.",
        signed(difference, 100.0),
        written_p(p)
    ));
    let json = json!({
        "pairs": pairs.len(), "only_a": counts.only_a, "only_b": counts.only_b, "p": p, "conclusion": conclusion,
        "difference": difference, "passed_a": rate_a, "passed_b": rate_b,
        "unmatched_a": unmatched_a, "unmatched_b": unmatched_b, "skipped_a": skipped_a, "skipped_b": skipped_b,
    });
    Ok(Output::new(&json, summary.terminal(), Status::Clean))
}
