//! `compare`, on results laid out as OSWorld's source writes them. OSWorld itself is not run.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions};

fn row(task: usize, status: &str, score: Value) -> Value {
    let application = if task < 2 { "chrome" } else { "gimp" };
    json!({
        "application": application,
        "task_id": format!("t{task}"),
        "status": status,
        "score": score,
        "timestamp": "2026-01-01 00:00:00",
    })
}

fn write_summary(scratch: &Scratch, name: &str, rows: impl IntoIterator<Item = Value>) {
    scratch.write(name, format!("{:#}", Value::from_iter(rows)));
}

fn scored(scores: &[f64]) -> Vec<Value> {
    let rows = scores.iter().enumerate();
    rows.map(|(task, &score)| row(task, "success", json!(score)))
        .collect()
}

#[test]
fn in_a_summary_success_is_no_pass_and_an_error_is_no_failure() {
    let scratch = Scratch::new();
    let mut rows = scored(&[0.0, 0.9, 1.0]);
    rows.push(row(3, "error", json!(0.0)));
    rows.push(row(4, "error", json!(0.0)));
    rows.push(row(4, "success", json!(true)));
    write_summary(&scratch, "a.json", rows);
    write_summary(&scratch, "b/summary/results.json", scored(&[1.0; 5]));

    let result = scratch.expect(0, "compare a.json b");
    assert_eq!([&result["pairs"], &result["only_b"]], [4, 2]);
    assert_eq!(result["strata"]["chrome"]["only_b"], 2);
    assert_eq!(result["superseded_a"], 1);
    let read = &result["harness_a"];
    assert_eq!(read["errors"], json!(["t3"]));
    assert_eq!(read["partial"], 1);
    assert_eq!(read["cautions"], json!([]));
    assert_eq!(
        scratch.expect(0, "compare a.json b --pass-at 0.9")["only_b"],
        1
    );
}

#[test]
fn a_summary_that_cannot_be_trusted_is_refused() {
    let scratch = Scratch::new();
    let two_models = [scored(&[0.0; 4]), scored(&[1.0; 4])].concat();
    for (rows, naming) in [
        (two_models, "the model's own folder"),
        (scored(&[0.3, 0.8, 1.0]), "--pass-at"),
        (vec![row(0, "error", json!(0))], "errors: 1"),
        (vec![row(0, "running", json!(0))], "`running`"),
        (vec![row(0, "success", json!([1]))], "a number"),
    ] {
        write_summary(&scratch, "a.json", rows);
        scratch.refuses("compare a.json a.json", naming);
    }
    write_summary(
        &scratch,
        "a.json",
        [scored(&[0.0; 4]), scored(&[1.0])].concat(),
    );
    let result = scratch.expect(0, "compare a.json a.json");
    assert_mentions(&result["harness_a"]["cautions"], "replace 1 of its scores");
}

#[test]
fn in_a_folder_a_task_that_crashed_or_never_ended_is_left_out() {
    let scratch = Scratch::new();
    let old = "results/pyautogui/screenshot/old";
    let new = "results/pyautogui/screenshot/org/new";
    let step = |number: u32| format!("{{\"step_num\": {number}, \"reward\": NaN}}\n");
    for (task, result) in ["0\n", "False\n", "1.0\r\n", "0.0\n"].iter().enumerate() {
        scratch.write(&format!("{old}/os/t{task}/result.txt"), result);
        scratch.write(&format!("{old}/os/t{task}/traj.jsonl"), step(1) + &step(5));
    }
    let crash = step(1) + "{\"Error\": \"the machine is gone\"}\n";
    scratch.write(&format!("{old}/os/t3/traj.jsonl"), &crash);
    scratch.write(&format!("{old}/os/t4/traj.jsonl"), &crash);
    scratch.write(&format!("{old}/os/t5/traj.jsonl"), step(1) + "{\"step");
    scratch.write(&format!("{old}/os/t6/runtime.log"), "");
    for task in 0..7 {
        scratch.write(&format!("{new}/os/t{task}/result.txt"), "True\n");
        scratch.write(&format!("{new}/os/t{task}/traj.jsonl"), step(3));
    }

    scratch.refuses("compare results results", "pyautogui/screenshot/org/new");
    for sides in [
        "results results --model-a old --model-b org/new",
        &format!("{old} {new}/os"),
    ] {
        let result = scratch.expect(0, &format!("compare {sides}"));
        assert_eq!([&result["pairs"], &result["only_b"]], [3, 2]);
        assert_eq!(result["harness_a"]["errors"], json!(["t3", "t4"]));
        assert_eq!(result["harness_a"]["unscored"], json!(["t5", "t6"]));
        assert_eq!(result["amounts"][0]["name"], "steps");
    }

    scratch.write(&format!("{old}/os/t0/result.txt"), "0,5");
    let file = if cfg!(windows) {
        r"t0\\result.txt"
    } else {
        "t0/result.txt"
    };
    scratch.refuses(&format!("compare {old} {new}"), file);
    scratch.write("other/notes.txt", "");
    scratch.refuses("compare other other", "not a run folder");
}
