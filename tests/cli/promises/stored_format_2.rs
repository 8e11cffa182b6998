//! The files under fixtures/format-2 and later, which are never regenerated. Their reader was a script.

use serde_json::{Value, json};

use super::stored::{assert_holds, assert_still_registered};
use crate::mock::{Mock, answer_in_pixels};
use crate::scripted::say;
use crate::support::{
    Scratch, assert_mentions, assert_read_correctly, list, number, shipped, string,
};

fn format_2() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("tests/fixtures/format-2");
    scratch
}

#[test]
fn a_sweep_and_a_search_give_the_results_they_gave() {
    let scratch = format_2();
    for run in ["sweep", "search"] {
        let now = scratch.run(&format!("report {run}")).json;
        assert_holds(&now, &scratch.json(&format!("{run}.json")));
    }
}

#[test]
fn an_unfinished_search_resumes_without_asking_again() {
    let scratch = format_2();
    let mock = Mock::start(answer_in_pixels);
    let line = format!(
        "calibrate {} --screen 440x956@1 --measure reading --max-edge auto --out search",
        mock.flags("openai/scripted")
    );
    let stored_calls = scratch.rows("search/trials.jsonl").len();
    let resumed = scratch.expect(0, &line);
    assert_eq!(resumed["search"]["calls"], stored_calls + mock.seen().len());
    assert!([768.0, 896.0].contains(&number(&resumed["recommended"])));
}

/// Resumes a run that a release which did not yet search by default was stopped in.
fn resume_of_edition_4(mock: &Mock, flags: &str) -> Value {
    let scratch = Scratch::new();
    scratch.copy("tests/fixtures/edition-4");
    let model = mock.flags("openai/scripted");
    scratch.expect(0, &format!("calibrate {model} --screen 440x956@1 {flags}"))
}

#[test]
fn an_unfinished_search_makes_the_calls_that_its_release_went_on_to_make() {
    let rest: Value =
        serde_json::from_str(&shipped("tests/fixtures/edition-4/search.json")).unwrap();
    let calls = rest["calls"].clone();
    let mock = Mock::start(move |request| say(string(&calls[request.number]["reply"])));
    let resumed = resume_of_edition_4(&mock, "--max-edge auto --out search");
    assert_eq!(resumed["recommended"], rest["recommended"]);
    assert_eq!(resumed["provisional"], true);

    assert_eq!(mock.seen().len(), list(&rest["calls"]).len());
    for (request, call) in mock.seen().iter().zip(list(&rest["calls"])) {
        let sent = image::load_from_memory(&request.images()[0]).unwrap();
        assert_eq!(json!([sent.width(), sent.height()]), call["size"]);
    }
}

#[test]
fn an_unfinished_default_sweep_resumes_as_a_sweep() {
    let mock = Mock::start(answer_in_pixels);
    let resumed = resume_of_edition_4(&mock, "--out sweep");
    assert_eq!(resumed["provisional"], true);
    assert!(resumed["search"].is_null());
    // Three charts at three edges have two questions each, and two had been answered.
    assert_eq!(mock.seen().len(), 16);
}

#[test]
fn charts_of_both_layouts_still_read() {
    let scratch = format_2();
    for chart in ["shuffled.png", "all-at-need.png"] {
        let seen = scratch.expect(0, &format!("inspect {chart}"));
        assert_holds(&seen["chart"], &json!({"version": 2, "spec": "digits"}));
        assert_read_correctly(list(&seen["lines"]));
    }
}

#[test]
fn a_diagnostic_chart_of_format_3_still_reads_from_a_corner() {
    let scratch = Scratch::new();
    scratch.copy("tests/fixtures/format-3");
    let seen = scratch.expect(1, "inspect corner.png");
    assert_holds(
        &seen["chart"],
        &json!({"version": 3, "seed": 1, "screen": "1280x800@1"}),
    );
    assert_mentions(&seen["findings"], "shows 480x360 from (100, 400)");
}

#[test]
fn an_examinees_chart_of_format_4_still_reads() {
    let scratch = Scratch::new();
    scratch.copy("tests/fixtures/format-4");
    let seen = scratch.expect(0, "inspect examinee.jpg");
    assert_holds(
        &seen["chart"],
        &json!({"version": 4, "screen": "440x956@3"}),
    );
    assert_read_correctly(&list(&seen["lines"])[..6]);
}

#[test]
fn the_capable_models_runs_give_the_edges_that_are_published() {
    for (run, edge) in [
        ("capable-phone", 384),
        ("capable-1080p", 896),
        ("capable-laptop", 640),
    ] {
        let scratch = Scratch::new();
        scratch.copy(&format!("calibration/results/{run}"));
        let result = scratch.expect(0, "report .");
        assert_eq!(result["recommended"], edge);
        assert_eq!(result["certified"]["above"], 0.85);
    }
}

#[test]
fn the_capable_models_run_on_a_real_app_gives_the_edge_that_is_published() {
    let scratch = Scratch::new();
    scratch.copy("calibration/results/capable-adminlte");
    let result = scratch.expect(0, "report .");
    assert_eq!(result["recommended"], 768);
    assert_eq!(result["need_pt"], 12.0);
}

#[test]
fn the_capable_models_exam_finds_the_frames_that_its_viewer_stated() {
    let scratch = Scratch::new();
    scratch.copy("calibration/results/capable-exam-mcp");
    let sights = &scratch.expect(1, "report .")["sights"];
    assert_eq!(sights[0]["frame"]["size"], json!([1456, 819]));
    assert_eq!(sights[1]["frame"]["size"], json!([722, 1568]));
}

#[test]
fn the_capable_models_experiment_gives_the_verdict_that_is_published() {
    let scratch = Scratch::new();
    scratch.copy("calibration/results/512-vs-1536-third");
    let verdict = scratch.expect(0, "experiment verdict .");
    assert_eq!(verdict["verdict"], "claim refuted");
    assert_eq!(verdict["confirmatory"], true);
}

#[test]
fn the_capable_models_flips_are_put_to_the_taps_that_fired_twice() {
    let scratch = Scratch::new();
    scratch.copy("calibration/results/noise-and-stop-check");
    let verdict = scratch.expect(0, "experiment verdict .");
    assert_eq!(verdict["verdict"], "no fall detected");
    let flips = verdict["flips"].as_array().unwrap();
    let causes = Vec::from_iter(flips.iter().map(|flip| flip["cause"].clone()));
    let at_step = |step| format!("noise: repeat in noisy, at step {step}");
    assert_eq!(causes, [2, 3, 1, 3].map(at_step));
}

#[test]
fn a_registration_still_covers_its_plan() {
    assert_still_registered(&format_2(), "plan");
}
