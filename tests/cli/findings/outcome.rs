//! Every form of a result tells the same outcome.

use super::printed;
use crate::scripted::between;
use crate::support::{Scratch, assert_lacks, assert_mentions, list};

const IGNORES_EDGE: &str = "--screen 800x600@1 --max-edge 600 --through 'cp {in} {out}'";

fn heading(page: &str) -> &str {
    between(page, "<h1>", "</h1>").unwrap()
}

#[test]
fn an_allowed_fault_is_neither_announced_as_a_failure_nor_denied() {
    let scratch = Scratch::new();
    let files = "--report r.html --junit j.xml --markdown m.md";
    let line = format!("check {IGNORES_EDGE} --allow size_over_limit {files}");
    let text = printed(&scratch, 0, &line);
    let first_line = text.lines().next().unwrap();
    assert_mentions(
        first_line,
        "This passes with 1 allowed fault: size_over_limit.",
    );
    assert_eq!(heading(&scratch.report("r.html")), first_line);
    for form in ["r.html", "j.xml", "m.md"].map(|file| scratch.read(file)) {
        assert_mentions(&form, first_line);
        assert_lacks(&form, "There is a fault");
        assert_lacks(&form, "No fault was found");
    }
    assert_mentions(scratch.read("m.md"), "check: only allowed faults");
    assert_mentions(scratch.read("j.xml"), r#"name="only allowed faults""#);
}

#[test]
fn calibrates_page_shows_what_was_allowed() {
    let scratch = Scratch::new();
    let calibrate = format!("calibrate --model none --charts 1 --out run {IGNORES_EDGE}");
    for command in [calibrate.as_str(), "report run"] {
        let result = scratch.expect(0, &format!("{command} --allow size_over_limit"));
        assert_eq!(list(&result["allowed"]), ["size_over_limit"]);
        let page = scratch.report("run/report.html");
        assert_mentions(&page, "Accepted with --allow: size_over_limit.");
        assert_lacks(&page, "<b>fault</b>");

        scratch.expect(1, command);
        assert_mentions(scratch.report("run/report.html"), "<b>fault</b>");
    }
}

#[test]
fn calibrates_page_shows_how_it_fared_against_its_baseline() {
    let scratch = Scratch::new();
    let calibrate = "calibrate --model none --charts 1 --screen 800x600@1";
    scratch.expect(
        0,
        &format!("{calibrate} --max-edge 600 --save-baseline b.json"),
    );
    let other_setting = format!("{calibrate} --max-edge 500 --baseline b.json --out run");
    let text = printed(&scratch, 3, &other_setting);
    assert!(text.starts_with("This cannot be compared"), "{text}");
    let page = scratch.report("run/report.html");
    assert_eq!(heading(&page), text.lines().next().unwrap());
    assert_mentions(&page, "<code>baseline_differs</code>");
}
