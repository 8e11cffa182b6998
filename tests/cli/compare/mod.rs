//! `compare`, on result files from other harnesses.

mod encodings;
mod exclusions;
mod gate;
mod harnesses;
mod noise;
mod osworld;
mod repeats;
mod screenspot;
mod statistics;

use serde_json::{Value, json};

use crate::support::{Scratch, assert_near, list};

#[test]
fn compare_pairs_tasks_and_never_fails_an_unmatched_one() {
    let scratch = Scratch::new();
    let row = |id| json!({"task_id": id, "passed": id < 8, "skipped": id == 24});
    scratch.write_rows("a.jsonl", (0..26).map(row));
    let mut spreadsheet = String::from("\u{feff}Run 2\r\n\r\nTask ID;Passed\r\n");
    for id in 0..25 {
        spreadsheet += &format!("{id};{}\r\n", u8::from(id < 20));
    }
    scratch.write("b.csv", spreadsheet);

    let result = scratch.expect(0, "compare a.jsonl b.csv");
    assert_eq!(result["pairs"], 24);
    assert_eq!(result["only_a"], 0);
    assert_eq!(result["only_b"], 12);
    assert_eq!(result["unmatched_a"], json!(["25"]));
    assert_eq!(result["skipped_a"], json!(["24"]));
    assert_near(&result["p"], 0.000_488, 1e-6);

    let with_itself = scratch.expect(0, "compare b.csv b.csv");
    assert_eq!(with_itself["conclusion"], "not detected");
}

fn fails_on_pixels(id: u32) -> Value {
    let stratum = if id < 7 { "pixels" } else { "text" };
    json!({
        "task_id": id,
        "passed": stratum == "text",
        "turns": id + 3,
        "seconds": 2,
        "tokens": 900,
        "stratum": stratum,
    })
}

#[test]
fn compare_keeps_strata_apart_and_describes_steps_and_time() {
    let scratch = Scratch::new();
    scratch.write_rows("a.jsonl", (0..12).map(fails_on_pixels));
    let mut spreadsheet = String::from("task_id;passed;steps;seconds;tokens\n");
    for id in 0..12 {
        spreadsheet += &format!("{id};yes;{};2,5;1,200\n", id + 1);
    }
    scratch.write("b.csv", spreadsheet);

    let result = scratch.expect(0, "compare a.jsonl b.csv");
    let pixels = &result["strata"]["pixels"];
    assert_eq!(pixels["only_b"], 7);
    assert_eq!(pixels["conclusion"], "B passes more");
    assert_near(&pixels["p_holm"], 2.0 * 2.0 / 128.0, 1e-9);
    let text = &result["strata"]["text"];
    assert_eq!(text["pairs"], 5);
    assert_eq!(text["conclusion"], "not detected");

    let gaps: Value = list(&result["amounts"])
        .iter()
        .map(|gap| json!([gap["name"], gap["difference"]["value"]]))
        .collect();
    assert_eq!(gaps, json!([["steps", -2.0], ["seconds", 0.5]]));
    assert_eq!(result["unreadable"], json!({"tokens": "`0` has `1,200`"}));

    scratch.write("b.csv", "task_id,passed,stratum\n0,1,text");
    scratch.refuses("compare a.jsonl b.csv", "different strata");
}
