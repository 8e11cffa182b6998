//! How a run is judged, and what it survives.

use std::time::Duration;

use serde_json::{Value, json};

use super::study::Study;
use crate::device::scripted::Scene;
use crate::experiment::verdict;
use crate::model::reply::{Reply, ToolCall};
use crate::model::{Failure, Next, Request, Turn};
use crate::render::output::Status;

fn say(text: &str) -> Result<Reply, Failure> {
    Ok(Reply {
        text: text.into(),
        ..Reply::default()
    })
}

fn is_down(_: &Request) -> Result<Reply, Failure> {
    Err(Failure {
        message: "HTTP 500".into(),
        next: Next::Retry(Some(Duration::ZERO)),
        maybe_billed: false,
    })
}

fn mentions(request: &Request, words: &str) -> bool {
    let says_them = |turn: &Turn| matches!(turn, Turn::User { text, .. } if text.contains(words));
    request.turns.iter().any(says_them)
}

fn is_large(request: &Request) -> bool {
    let Some(Turn::User { image, .. }) = request.turns.last() else {
        panic!("a request ends with the user's turn")
    };
    let image = image::load_from_memory(&image.as_ref().unwrap().bytes).unwrap();
    image.height() > 200
}

fn needs_a_large_image(request: &Request) -> Result<Reply, Failure> {
    if is_large(request) {
        say("secret")
    } else {
        say("no idea")
    }
}

/// The value at `key` in each item of a list.
fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    Vec::from_iter(list.as_array().unwrap().iter().map(|item| &item[key]))
}

#[test]
fn a_registered_run_is_judged_by_its_plan_and_lists_every_attempt() {
    let study = Study::new(7, |request| {
        if mentions(request, "Say 3") && is_large(request) {
            return is_down(request);
        }
        needs_a_large_image(request)
    });
    study.register();
    let trying_twice = |max_calls| {
        let mut options = study.options("run", max_calls);
        options.plan.transport.attempts = 2;
        options
    };
    let stopped = study.expect_with(Status::Inconclusive, &trying_twice(Some(3)));
    assert_eq!(stopped["status"], "unfinished");

    let result = study.expect_with(Status::Clean, &trying_twice(None));
    assert_eq!(result["verdict"], "larger wins");
    assert_eq!(result["exploratory"], false);
    assert_eq!(result["pairs"], 6);
    assert_eq!(result["exclusions_by_arm"], json!({"large": 1, "small": 0}));
    assert_eq!(result["tests"][0]["p"], 0.03125);
    assert_eq!(study.calls(), 15);

    let mut with_another_model = study.options("other", Some(1));
    with_another_model.plan.model.name = Some("openai/other".parse().unwrap());
    let other = study.expect_with(Status::Inconclusive, &with_another_model);
    assert_eq!(other["exploratory"], true);
    let judged_again = json!(verdict(&study.path("run")).unwrap().verdict);
    assert_eq!(judged_again["tests"], result["tests"]);
    assert_eq!(each(&judged_again["attempts"], "run").len(), 2);
}

#[test]
fn a_failed_gate_gives_no_verdict() {
    let study = Study::new(2, |_| say("no idea"));
    let result = study.expect(Status::Fault);
    assert_eq!(result["status"], "instrument invalid");
    assert!(result["verdict"].is_null());
    assert_eq!(result["exploratory"], true);
    assert_eq!(study.calls(), 4);
}

#[test]
fn an_answer_that_leaks_into_the_text_stops_the_run_at_once() {
    let mut study = Study::new(2, |_| say("no idea"));
    study.scene = Scene::page("/").with("text", "The SECRET", "");
    let result = study.expect(Status::Fault);
    assert_eq!(
        each(&result["findings"], "code"),
        ["treatment_failed", "not_registered"]
    );
    assert_eq!(study.calls(), 1);
}

#[test]
fn what_the_model_itself_typed_is_no_leak_when_it_comes_back() {
    let mut study = Study::new(1, |request| {
        if mentions(request, "secret") {
            return say("secret");
        }
        let typing = ToolCall {
            id: None,
            name: "type".into(),
            arguments: json!({"text": "secret", "id": 1}),
        };
        Ok(Reply {
            calls: vec![typing],
            ..Reply::default()
        })
    });
    study.scene = Scene::page("/").with("textbox", "", "");
    assert_eq!(study.expect(Status::Clean)["verdict"], "not detected");
    assert_eq!(study.calls(), 4);
}

#[test]
fn a_run_that_reached_no_model_loses_no_pair() {
    let mut study = Study::new(6, is_down);
    study.register();
    study.commit();
    study.expect(Status::Inconclusive);

    study.model.script = needs_a_large_image;
    let resumed = study.expect(Status::Clean);
    assert_eq!(resumed["confirmatory"], true, "{:#}", resumed["findings"]);
    assert_eq!(resumed["pairs"], 6);
}

#[test]
fn conflict_markers_in_the_ledger_do_not_block_a_new_run() {
    let [ours, theirs] = ["ours", "theirs"].map(|run| {
        json!({
            "format": 1,
            "id": run,
            "started": "2026-01-01T00:00:00Z",
            "run": run,
            "plan_hash": "0",
            "model": "openai/m",
            "exploratory": true,
            "outcome": null,
        })
    });
    let conflict = format!("<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> main\n");
    let study = Study::new(1, needs_a_large_image);
    let ledger = study.path("plan.attempts.jsonl");
    std::fs::write(&ledger, &conflict).unwrap();

    let result = study.expect(Status::Clean);
    assert_eq!(result["pairs"], 1);
    assert_eq!(
        each(&result["findings"], "code"),
        ["not_registered", "attempts_unreadable"]
    );
    assert_eq!(each(&result["attempts"], "run"), ["ours", "theirs", "run"]);
    let after = std::fs::read_to_string(ledger).unwrap();
    assert!(after.starts_with(&conflict));
}
