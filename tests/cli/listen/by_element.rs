//! Agents that click by an element's number, on the real page.

use serde_json::Value;

use crate::listening::Listening;
use crate::support::{Scratch, assert_mentions, codes, list};
use crate::tools::python;

#[track_caller]
fn summary_of(status: i32, ways: &str) -> Value {
    let agent = python("agents/set_of_marks.py");
    let scratch = Scratch::new();
    let listening = Listening::start(&scratch, &format!("-- {agent} {{url}} {ways}"));
    let mut summary = listening.end().summary(status).clone();
    // It depends on the machine.
    let findings = summary["findings"].as_array_mut().unwrap();
    findings.retain(|it| it["code"] != "font_missing");
    summary
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn badges_that_pile_up_are_a_fault_and_those_at_their_elements_are_none() {
    let piled = summary_of(1, "piled");
    assert_eq!(codes(&piled), ["badges_unreadable"]);
    assert_mentions(&piled["findings"], "pile up at (");
    assert_eq!(codes(&summary_of(0, "")), ["numbers_not_read"]);
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn marks_that_are_drawn_70_px_low_are_to_be_raised_by_that() {
    let shifted = summary_of(1, "named shifted");
    assert_eq!(codes(&shifted), ["marks_misplaced"]);
    let fix = shifted["findings"][0]["fix"].as_str().unwrap();
    let figures = fix
        .split(['(', ',', ')'])
        .filter_map(|it| it.trim().parse().ok());
    let [x, y]: [f64; 2] = Vec::from_iter(figures).try_into().unwrap();
    assert!(x.abs() <= 2.0 && (y + 70.0).abs() <= 2.0, "{fix}");
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn the_page_says_which_element_a_click_by_number_hit() {
    let sound = summary_of(0, "named");
    let hits = list(&sound["element_clicks"]).iter().map(|it| &it["hit"]);
    assert_eq!(Vec::from_iter(hits), ["Mercury", "Venus", "Saturn"]);
    assert!(codes(&sound).is_empty(), "{sound:#}");

    let off = summary_of(1, "named off-by-one");
    assert_eq!(codes(&off), ["wrong_element"]);
    assert_mentions(
        &off["findings"],
        "listed as the button Venus, hit the button Mercury",
    );
}
