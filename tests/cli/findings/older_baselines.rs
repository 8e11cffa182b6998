//! A stack is held only to the faults that its baseline's release looked for.

use serde_json::{Value, json};

use super::printed;
use crate::support::{Scratch, assert_mentions, codes, list};

const CHECK: &str = "check --screen 800x600@1 --max-edge 600 --through 'cp {in} {out}'";

/// A baseline of `CHECK` that holds no finding, with this list of what was looked for.
fn with_baseline(looked_for: impl Fn(&[Value]) -> Value) -> Scratch {
    let scratch = Scratch::new();
    scratch.expect(1, &format!("{CHECK} --save-baseline b.json"));
    let mut saved = scratch.json("b.json");
    saved["findings"] = json!([]);
    saved["looked_for"] = looked_for(list(&saved["looked_for"]));
    scratch.write("b.json", saved.to_string());
    scratch
}

#[test]
fn a_fault_that_was_not_looked_for_is_told_and_is_held_once_a_new_baseline_is_saved() {
    let others = |all: &[Value]| {
        all.iter()
            .filter(|it| *it != "size_over_limit")
            .cloned()
            .collect()
    };
    let scratch = with_baseline(others);
    let held = format!("{CHECK} --baseline b.json");

    let result = scratch.expect(0, &format!("{held} --markdown m.md"));
    assert_eq!(list(&result["not_held"]), ["size_over_limit"]);
    assert_mentions(&result["findings"][0]["fix"], "run with --save-baseline");
    assert_mentions(scratch.read("m.md"), "check: only faults that the baseline");
    let text = printed(&scratch, 0, &format!("{held} --save-baseline b.json"));
    assert!(text.starts_with("This passes with 1 fault that"), "{text}");
    scratch.expect(0, &held);

    scratch.expect(1, &format!("{CHECK} --save-baseline b.json"));
    assert_eq!(codes(&scratch.expect(1, &held)), ["size_over_limit"]);
}

#[test]
fn a_baseline_with_no_list_holds_a_stack_to_the_faults_of_its_time() {
    let result = with_baseline(|_| Value::Null).expect(1, &format!("{CHECK} --baseline b.json"));
    assert_eq!(codes(&result), ["size_over_limit", "regression"]);
}
