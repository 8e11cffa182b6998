//! A conclusion is open if the results that are missing or overruled could change it.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_near};

/// A task for each letter: it passed, failed, was skipped, or with `-` has no row.
fn rows(outcomes: &str) -> Vec<Value> {
    let row = |(task, outcome): (usize, char)| json!({"task_id": task, "passed": outcome == 'p', "skipped": outcome == 's'});
    let present = outcomes
        .char_indices()
        .filter(|&(_, outcome)| outcome != '-');
    present.map(row).collect()
}

fn compare(a: Vec<Value>, b: Vec<Value>) -> Value {
    let scratch = Scratch::new();
    scratch.write_rows("a.jsonl", a);
    scratch.write_rows("b.jsonl", b);
    scratch.expect(0, "compare a.jsonl b.jsonl")
}

// With none against, it takes six tasks to reach 0.05. With one against, it takes eight.
#[test]
fn a_conclusion_stands_only_if_no_missing_result_could_change_it() {
    for (a, b, conclusion) in [
        ("ppppppp", "pssssss", "open"),
        ("ppppppp", "p------", "open"),
        ("p------", "ppppppp", "open"),
        ("ppppppp", "ppsssss", "not detected"),
        ("fffffffp", "ppppppps", "open"),
        ("ffffffffp", "pppppppps", "B passes more"),
        ("pppppps", "fffffff", "A passes more"),
    ] {
        assert_eq!(
            compare(rows(a), rows(b))["conclusion"],
            conclusion,
            "{a} {b}"
        );
    }
    let bounds = &compare(rows("pppf"), rows("pss-"))["bounds"];
    assert_eq!(bounds["doubtful_pairs"], 3);
    assert_near(&bounds["difference"][0], -0.5, 1e-9);
    assert_near(&bounds["difference"][1], 0.25, 1e-9);
}

#[test]
fn repeats_that_only_one_side_has_are_missing_results() {
    let a = [rows("pppppp"), rows("ffffff")].concat();
    let result = compare(a, rows("pppppp"));
    assert_eq!(result["total_a"], json!({"passed": 6, "results": 12}));
    assert_eq!(result["conclusion"], "open");
}

#[test]
fn only_the_stratum_that_could_be_tipped_is_open() {
    let mut a = rows("pppppppppp");
    for (task, row) in a.iter_mut().enumerate() {
        row["stratum"] = json!(if task < 2 { "whole" } else { "holed" });
    }
    let strata = &compare(a, rows("pppsssssss"))["strata"];
    assert_eq!(strata["holed"]["conclusion"], "open");
    assert_eq!(strata["whole"]["conclusion"], "not detected");
}

#[test]
fn phoneshells_last_row_counts_but_lucky_retries_settle_nothing() {
    let mut retried = [rows("ffffff"), rows("pppppp")].concat();
    for row in &mut retried {
        row["scaffold"] = json!("mcp");
        row["started_at"] = json!(1_700_000_000);
    }
    let result = compare(rows("ffffff"), retried);
    assert_eq!([&result["only_b"], &result["superseded_b"]], [6, 6]);
    assert_eq!(result["conclusion"], "open");
}

#[test]
fn a_score_that_a_harness_overruled_settles_nothing() {
    let row = |task: u32, score: u32| json!({"application": "os", "task_id": task.to_string(), "status": "success", "score": score});
    let rescored: Value = [row(0, 0)]
        .into_iter()
        .chain((0..6).map(|task| row(task, 1)))
        .collect();
    let result = compare(rows("ffffff"), vec![rescored]);
    assert_eq!(result["overruled_b"], json!(["0"]));
    assert_eq!(result["conclusion"], "open");
}
