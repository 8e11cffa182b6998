//! Repeats of one agent, in one file or several.

use serde_json::{Value, json};

use super::harnesses::logs_of;
use super::statistics::made_up::{Played, Shape};
use super::statistics::printed;
use crate::support::{Scratch, assert_mentions, assert_near, list, number};

/// A mark for each run of a task: 1 passed, 0 failed, and - was skipped.
const TASKS: [&str; 10] = [
    "111", "111", "111", "111", "11-", "000", "110", "001", "0-1", "1--",
];

fn row(task: usize, run: usize) -> Value {
    let mark = &TASKS[task][run..=run];
    json!({"task_id": format!("t{task}"), "run": run, "passed": mark == "1", "skipped": mark == "-"})
}

fn three_runs() -> Scratch {
    let scratch = Scratch::new();
    let rows = |run| (0..TASKS.len()).map(move |task| row(task, run));
    for run in 0..3 {
        scratch.write_rows(&format!("{run}.jsonl"), rows(run));
    }
    scratch.write_rows("all.jsonl", (0..3).flat_map(rows));
    scratch.write_rows("later.jsonl", (1..3).flat_map(rows));
    scratch
}

#[test]
fn repeats_give_the_same_noise_however_they_are_filed() {
    let scratch = three_runs();
    for files in [
        "all.jsonl",
        "0.jsonl 1.jsonl 2.jsonl",
        "--repeats 0.jsonl later.jsonl",
    ] {
        let result = scratch.expect(0, &format!("compare {files}"));
        let noise = &result["noise"];
        assert_eq!([&noise["flips"]["k"], &noise["flips"]["n"]], [3, 9]);
        assert_eq!([&noise["always_passed"], &noise["never_passed"]], [5, 1]);
        // Two tasks disagree in two pairs of three, and one in its only pair.
        assert_near(&noise["disagreement"]["value"], 7.0 / 27.0, 1e-9);
        assert_near(
            &noise["chance_gap"]["value"],
            1.96 * (7.0_f64 / 3.0).sqrt() / 9.0,
            1e-4,
        );
        let runs = list(&result["runs"]).iter();
        let runs: Value = runs
            .map(|it| json!([it["passed"]["k"], it["missing"]]))
            .collect();
        assert_eq!(runs, json!([[7, 0], [6, 2], [6, 2]]));
        assert_eq!(result["unrepeated"], json!(["t9"]));
        assert_eq!(result["flipped"]["t8"], json!({"passed": 1, "results": 2}));
        assert_eq!(result["detectable"][1]["runs_a_side"], 3);
        assert!(result["detectable"][1]["gain"].is_null());
    }
    let text = printed(&scratch, "compare all.jsonl --markdown out.md");
    assert_mentions(text, "3 of 9 tasks flip (12% to 65%)");
    assert_mentions(
        scratch.read("out.md"),
        "## optotype compare: 3 of 9 tasks flip",
    );
}

#[test]
fn a_run_is_never_its_own_repeat() {
    let scratch = three_runs();
    scratch.refuses("compare 0.jsonl", "no task has two results");
    scratch.refuses("compare 0.jsonl 1.jsonl ./0.jsonl", "given twice");
    scratch.refuses("compare --repeats all.jsonl all.jsonl", "given twice");
    assert_eq!(
        scratch.expect(0, "compare all.jsonl all.jsonl")["same_results"],
        true
    );
}

#[test]
fn a_comparison_gives_the_noise_of_each_side_that_has_repeats() {
    let scratch = three_runs();
    let line = "compare 0.jsonl all.jsonl";
    assert!(scratch.expect(0, line)["noise_a"].is_null());
    assert_mentions(printed(&scratch, line), "Noise of B: 3 of 9 tasks flip");
}

#[test]
fn runs_that_differ_as_wholes_are_not_passed_off_as_chance() {
    let scratch = Scratch::new();
    for (model, passes) in [("x", 80), ("y", 60), ("z", 40)] {
        let row = |task| json!({"task_id": task, "model": model, "passed": task < passes});
        scratch.write_rows(model, (0..100).map(row));
    }
    let result = scratch.expect(0, "compare x y z");
    assert_eq!(result["noise"]["runs_differ"], true);
    // The scores have a standard deviation of 20 points.
    assert_near(
        &result["noise"]["chance_gap"]["value"],
        1.96 * 0.2 * 2_f64.sqrt(),
        1e-4,
    );
    assert_mentions(&result["cautions"][0], "different agents (`x`, `y`, `z`)");
}

#[test]
fn our_own_arms_are_no_repeats_of_one_another() {
    let scratch = Scratch::new();
    let shape = Shape {
        arms: 2,
        tasks: 6,
        repeats: 2,
    };
    // The second arm fails once on each of two tasks.
    shape.write(&scratch, &json!({}), |pair, arm| Played {
        outcome: if arm == 1 && [0, 3].contains(&pair) {
            "failed"
        } else {
            "passed"
        },
        input_tokens: 1,
    });
    let flips = |noise: &Value| ["k", "n"].map(|key| number(&noise["flips"][key]));
    scratch.refuses("compare run", "--arm-a");
    let alone = scratch.expect(0, "compare run --arm-a arm1");
    assert_eq!(flips(&alone["noise"]), [2.0, 6.0]);
    let both = scratch.expect(0, "compare run --arm-a arm0 --arm-b arm1");
    assert_eq!(flips(&both["noise_a"]), [0.0, 6.0]);
    for file in ["run.json", "events.jsonl", "trials.jsonl"] {
        scratch.write(
            &format!("copy/{file}"),
            scratch.read(&format!("run/{file}")),
        );
    }
    let arm_by_arm = scratch.expect(0, "compare run copy");
    assert_eq!(flips(&arm_by_arm["noise_b"]), [2.0, 12.0]);
}

#[test]
fn inspects_epochs_are_runs() {
    let scratch = logs_of("inspect");
    let alone = scratch.expect(0, "compare epochs-before.eval");
    let paired = scratch.expect(0, "compare epochs-before.eval epochs-after.eval");
    let passes = list(&alone["runs"])
        .iter()
        .map(|run| number(&run["passed"]["k"]));
    assert_eq!(passes.sum::<f64>(), number(&paired["total_a"]["passed"]));
    assert_eq!(alone["noise"]["tasks"], paired["tasks"]);
}
