//! An exam that a script took in opencode, whose images are at most 2000 px a side.
//!
//! Its charts were packed again without loss, to keep it small.

use serde_json::json;

use crate::support::{Scratch, assert_mentions, codes};

#[test]
fn a_stored_exam_gives_the_result_that_it_gave() {
    let scratch = Scratch::new();
    scratch.copy("tests/fixtures/exam");
    let result = scratch.expect(1, "report .");
    assert_eq!(codes(&result), ["coordinate_gain"]);
    assert_eq!(result["client"]["name"], "opencode");
    let [wide, upright] = [&result["sights"][0], &result["sights"][1]];
    assert_eq!(wide["frame"]["size"], json!([1920, 1080]));
    assert_eq!(upright["frame"]["size"], json!([921, 2000]));
    assert_eq!([&wide["max_edge"], &upright["max_edge"]], [1024, 512]);

    let page = scratch.report("report.html");
    assert_mentions(&page, "There is a fault in the client or the provider.");
    assert_mentions(&page, ">Frame that the model points in</td>");
    assert_mentions(&page, "Question 23: pointing, sent at 235x512");
}
