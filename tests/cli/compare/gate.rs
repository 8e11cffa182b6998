//! `compare` in a CI job.

use std::fs;

use serde_json::json;

use crate::support::{Scratch, assert_mentions, wait_until};

/// A task for each mark: 1 passed, 0 failed, and - was skipped.
fn write(scratch: &Scratch, name: &str, marks: &str, stratum: fn(usize) -> &'static str) {
    let rows = marks.chars().enumerate().map(|(task, mark)| {
        json!({"task_id": task, "passed": mark == '1', "skipped": mark == '-', "stratum": stratum(task)})
    });
    scratch.write_rows(name, rows);
}

fn sides(a: &str, b: &str) -> Scratch {
    let scratch = Scratch::new();
    write(&scratch, "a.jsonl", a, |_| "all");
    write(&scratch, "b.jsonl", b, |_| "all");
    scratch
}

/// How many failures and errors the JUnit file has.
fn unpassed(scratch: &Scratch) -> [usize; 2] {
    let text = scratch.read("out.xml");
    let document = roxmltree::Document::parse(&text).unwrap();
    let count = |tag| {
        document
            .descendants()
            .filter(|it| it.has_tag_name(tag))
            .count()
    };
    ["failure", "error"].map(count)
}

const GATE: &str = "compare a.jsonl b.jsonl --fail-if-worse --junit out.xml --markdown out.md";

#[test]
fn a_build_passes_only_if_b_could_have_been_found_worse_and_was_not() {
    for (a, b, status, why) in [
        ("11111111", "00000011", 1, "B is worse: -75.0"),
        ("11111111", "00000111", 0, "not found to be worse"),
        ("00000000", "11111111", 0, "not found to be worse"),
        ("11111111", "00000-11", 3, "open"),
        ("11111111", "11", 3, "open"),
        ("11111111", "1111111-", 0, "not found to be worse"),
        ("11111000", "00000000", 3, "A passed only 5"),
    ] {
        let scratch = sides(a, b);
        assert_mentions(&scratch.expect(status, GATE)["gate"]["message"], why);
        let expected = [status == 1, status == 3].map(usize::from);
        assert_eq!(unpassed(&scratch), expected, "{a} {b}");
        assert_mentions(scratch.read("out.md"), why);

        scratch.expect(0, &GATE.replace("--fail-if-worse", ""));
        assert_eq!(unpassed(&scratch), [0, 0]);
    }
}

#[test]
fn a_stratum_that_is_worse_fails_the_build_though_the_whole_is_level() {
    let scratch = Scratch::new();
    let stratum = |task| if task < 8 { "mail" } else { "shop" };
    write(&scratch, "a.jsonl", "1111111100000000", stratum);
    write(&scratch, "b.jsonl", "0000000011111111", stratum);
    let result = scratch.expect(1, GATE);
    assert_eq!(result["conclusion"], "not detected");
    assert_mentions(&result["gate"]["message"], "worse in the stratum mail");
}

#[test]
fn a_gate_with_no_second_side_is_refused_and_leaves_no_pass_behind() {
    let scratch = sides("111111", "111111");
    for (b, why) in [
        ("./a.jsonl", "same results"),
        ("", "no B"),
        ("gone", "gone"),
    ] {
        scratch.expect(0, GATE);
        scratch.refuses(&GATE.replace("b.jsonl", b), why);
        assert_eq!(unpassed(&scratch), [0, 1]);
    }
    scratch.refuses("compare a.jsonl b.jsonl --junit b.jsonl", "--junit");
    assert_eq!(scratch.rows("b.jsonl").len(), 6);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix's named pipes")]
fn a_command_that_is_killed_leaves_no_pass_behind() {
    let scratch = sides("111111", "111111");
    scratch.expect(0, GATE);
    // Nothing writes to the pipe, so the command waits.
    fs::remove_file(scratch.path("b.jsonl")).unwrap();
    let mut mkfifo = crate::environment::clean_command("mkfifo");
    assert!(
        mkfifo
            .arg(scratch.path("b.jsonl"))
            .status()
            .unwrap()
            .success()
    );
    let mut waiting = scratch.start(GATE);
    wait_until(|| scratch.read("out.md").contains("did not finish"));
    waiting.kill().unwrap();
    waiting.wait().unwrap();
    assert_eq!(unpassed(&scratch), [0, 1]);
}
