//! Several rows for one task are its repeats, and no result is dropped.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_near, in_repository};

/// Five repeats of each of six tasks, with `first` as the first one's number.
fn rows(column: &str, first: u32, passes: fn(u32) -> bool) -> Vec<Value> {
    let row = |n: u32| json!({"task_id": n / 5, column: first + n % 5, "passed": passes(n % 5)});
    (0..30).map(row).collect()
}

#[test]
fn every_repeat_counts_and_the_task_is_the_unit() {
    let scratch = Scratch::new();
    scratch.write_rows("b.jsonl", rows("epoch", 1, |_| true));
    for column in ["repeat", "unheard_of"] {
        scratch.write_rows("a.jsonl", rows(column, 0, |repeat| repeat == 4));
        let result = scratch.expect(0, "compare a.jsonl b.jsonl");
        assert_eq!([&result["pairs"], &result["tasks"]], [30, 6]);
        assert_eq!(result["total_a"], json!({"passed": 6, "results": 30}));
        assert_eq!(result["only_b"], 24);
        // Six coins, and not 24.
        assert_near(&result["p"], 2.0 / 64.0, 1e-9);
    }
}

#[test]
fn repeats_pair_in_the_order_of_their_numbers() {
    let scratch = Scratch::new();
    scratch.write_rows("a.jsonl", rows("repeat", 0, |repeat| repeat == 0));
    for column in ["Trial ID", "seed", "run_index"] {
        let backwards = rows(column, 8, |repeat| repeat == 0).into_iter().rev();
        scratch.write_rows("b.jsonl", backwards);
        let result = scratch.expect(0, "compare a.jsonl b.jsonl");
        assert_eq!([&result["pairs"], &result["only_b"]], [30, 0], "{column}");
    }
}

#[test]
fn a_skipped_repeat_is_replaced_only_by_its_own_retry() {
    let scratch = Scratch::new();
    let text = "task_id,trial,passed\na,1,skipped\na,2,skipped\na,3,0\na,1,1\n";
    scratch.write("a.csv", text);
    let result = scratch.expect(0, "compare a.csv a.csv");
    assert_eq!([&result["pairs"], &result["superseded_a"]], [2, 1]);
    assert_eq!(result["skipped_a"], json!(["a #2"]));
}

#[test]
fn rows_of_two_arms_or_two_strata_are_not_taken_for_repeats() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "task_id,arm,passed\na,old,0\na,new,1\n");
    scratch.refuses("compare a.csv a.csv", "--arm-a");
    let result = scratch.expect(0, "compare a.csv a.csv --arm-a old --arm-b new");
    assert_eq!([&result["pairs"], &result["only_b"]], [1, 1]);

    scratch.write("a.csv", "task_id,stratum,passed\n1,mail,0\n1,shop,1\n");
    scratch.refuses("compare a.csv a.csv", "an id of its own");
    scratch.write("a.csv", "task_id,passed\na,0\na,1\na #2,1\n");
    scratch.refuses("compare a.csv a.csv", "another id");
}

#[test]
fn two_of_promptfoos_runs_in_one_file_are_repeats() {
    let once = in_repository("tests/fixtures/harnesses/promptfoo/providers.jsonl");
    let scratch = Scratch::new();
    scratch.write("twice.jsonl", std::fs::read(once).unwrap().repeat(2));
    let result = scratch.expect(0, "compare twice.jsonl twice.jsonl");
    assert_eq!([&result["pairs"], &result["tasks"]], [8, 4]);
}
