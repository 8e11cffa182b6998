//! The actions that follow the clicks, through a mapped server.

use serde_json::json;

use super::{check_fake, codes, happened};
use crate::support::{Scratch, assert_mentions, list, shipped};
use crate::tools::{fake_server, python};

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn every_form_of_the_result_shows_each_action_and_the_size_is_put_back() {
    let scratch = Scratch::new();
    let server = fake_server("browser logs-sizes");
    let files = "--report r.html --junit j.xml --markdown m.md";
    let result = scratch.expect(0, &format!("check {files} {server}"));
    assert_eq!(codes(&result), [""; 0]);
    assert_eq!(
        happened(&result, "scroll"),
        ["down 200 pt", "right 300 pt", "up 100 pt"]
    );
    assert_eq!(result["scrolled_pt"], 200.0);
    assert_eq!(result["not_offered"], json!([]));
    assert_eq!(result["not_tried"], json!([]));
    for file in ["r.html", "j.xml", "m.md"] {
        assert_mentions(scratch.read(file), "from (112, 180) to (248, 84)");
    }
    assert_eq!(scratch.read("sizes"), "640x540 800x600 ");
}

#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn the_size_is_put_back_after_an_error_and_a_tool_that_is_not_listed_is_not_offered() {
    let scratch = Scratch::new();
    scratch.expect(3, &check_fake("browser logs-sizes blind-when-small"));
    assert_eq!(scratch.read("sizes"), "640x540 800x600 ");

    // Its drag starts where the pointer is, and so needs the move.
    let mapping = shipped("tests/fakes/browser.toml").replace("hover", "unlisted");
    scratch.write("map.toml", mapping);
    let server = python("fakes/server.py");
    let result = scratch.expect(0, &format!("check --mcp map.toml -- {server} browser"));
    assert_eq!(result["not_offered"], json!(["move", "drag"]));
}

/// The baseline was saved from this same stack, by a release that found it sound.
#[test]
#[ignore = "needs Chromium and .ci/tools"]
fn faults_of_later_actions_are_told_and_fail_no_older_baseline() {
    let scratch = Scratch::new();
    scratch.write(
        "b.json",
        shipped("tests/fixtures/edition-4/check-baseline.json"),
    );
    let held = |status, faults: &str| {
        let server = fake_server(&format!("browser {faults}"));
        scratch.expect(status, &format!("check --baseline b.json {server}"))
    };
    let unchanged = held(0, "single mirrored-wheel short-drag zoom-aside fixed-size");
    assert_eq!(
        list(&unchanged["not_held"]),
        [
            "zoom_region",
            "action_missed",
            "scroll_direction",
            "not_doubled",
            "resize_failed"
        ]
    );
    assert_eq!(codes(&held(1, "stuck")), ["scroll_ignored", "regression"]);
}
