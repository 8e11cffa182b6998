//! `compare`, on logs written here in the form of ScreenSpot-Pro's scorer.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions};

/// Each image has two instructions, with a box for each.
fn row(sample: usize, correctness: &str) -> Value {
    json!({
        "img_path": format!("/data/images/editor_mac/{}.png", sample / 2),
        "group": "Dev",
        "platform": "macos",
        "application": "editor",
        "lang": "en",
        "instruction_style": "instruction",
        "prompt_to_evaluate": format!("open tab {sample}"),
        "gt_type": "positive",
        "ui_type": (["text", "icon"][sample % 2]),
        "task_filename": "editor_macos",
        "pred": ["not a number", 20.5],
        "raw_response": "(20, 20)",
        "bbox": [10 * sample, 10, 300, 30],
        "correctness": correctness,
    })
}

fn with(mut row: Value, key: &str, value: impl Into<Value>) -> Value {
    row[key] = value.into();
    row
}

fn write(scratch: &Scratch, name: &str, rows: impl IntoIterator<Item = Value>) {
    let log = json!({"details": Value::from_iter(rows), "metrics": {"overall": {}}});
    scratch.write(name, format!("{log:#}").replace("\"not a number\"", "NaN"));
}

#[test]
fn logs_of_two_machines_pair_in_any_order() {
    let scratch = Scratch::new();
    write(&scratch, "a.json", (0..16).map(|n| row(n, "correct")));
    let elsewhere = (0..16).rev().map(|n| {
        let row = with(row(n, ["correct", "wrong"][n % 2]), "id", n);
        with(row, "img_path", format!(r"D:\shots\{}.png", n / 2))
    });
    write(&scratch, "b.json", elsewhere);
    let result = scratch.expect(0, "compare a.json b.json");
    assert_eq!([&result["tasks"], &result["only_a"]], [16, 8]);
    assert_eq!(result["strata"]["dev icon"]["conclusion"], "A passes more");
    assert_eq!(result["strata"]["dev text"]["conclusion"], "not detected");
}

#[test]
fn a_reply_that_cannot_be_read_fails_and_no_reply_is_an_error() {
    let scratch = Scratch::new();
    let no_reply = with(row(2, "wrong_format"), "raw_response", Value::Null);
    write(
        &scratch,
        "a.json",
        [row(0, "correct"), row(1, "wrong_format"), no_reply],
    );
    let read = &scratch.expect(0, "compare a.json a.json")["harness_a"];
    assert_eq!([&read["passed"], &read["failed"]], [1, 1]);
    assert_eq!(read["errors"], json!(["editor_macos/1.png [20 10 300 30]"]));
    assert_mentions(&read["cautions"][0], "1 of its 3 replies");

    write(&scratch, "a.json", [row(0, "partly")]);
    scratch.refuses("compare a.json a.json", "partly");
}

#[test]
fn styles_are_repeats_but_negatives_and_other_instructions_are_tasks() {
    let scratch = Scratch::new();
    let mut negative = with(row(0, "wrong"), "gt_type", "negative");
    negative.as_object_mut().unwrap().remove("bbox");
    let reworded = with(row(0, "wrong"), "prompt_to_evaluate", "the first tab");
    let rows = [row(0, "correct"), row(1, "correct"), negative, reworded];
    let styled = |style| {
        rows.clone()
            .map(|row| with(row, "instruction_style", style))
    };
    let styles = ["instruction", "action", "description"];
    write(&scratch, "a.json", styles.into_iter().flat_map(styled));
    let result = scratch.expect(0, "compare a.json a.json");
    assert_eq!([&result["tasks"], &result["pairs"]], [4, 12]);
    assert_eq!(result["strata"]["negative"]["tasks"], 1);
    assert_eq!(
        scratch.expect(0, "compare a.json")["noise"]["flips"]["k"],
        0
    );
}

#[test]
fn languages_are_arms_whose_targets_pair() {
    let scratch = Scratch::new();
    let english = (0..6).map(|n| row(n, "correct"));
    let chinese = (0..6).map(|n| with(row(n, "wrong"), "prompt_to_evaluate", format!("打开{n}")));
    let chinese = chinese.map(|row| with(row, "lang", "cn"));
    write(&scratch, "a.json", english.chain(chinese));
    scratch.refuses("compare a.json", "from: cn, en");
    let result = scratch.expect(0, "compare a.json --arm-a en --arm-b cn");
    assert_eq!([&result["tasks"], &result["only_a"]], [6, 6]);
}
