//! Calls to a hosted model: faults, keys and budgets.

use std::time::Duration;

use serde_json::{Value, json};

use super::hosted::SMALL;
use crate::mock::{Answer, Mock, Seen, answer_in_pixels};
use crate::scripted::say;
use crate::support::{Scratch, assert_lacks, assert_mentions, assert_near, list, wait_until};

const KEY: &str = "sk-made-up-for-this-test";

/// What must not depend on timing.
fn scores(result: &Value) -> Vec<Value> {
    list(&result["settings"])
        .iter()
        .map(|setting| json!([setting["reading"], setting["pointing"]]))
        .collect()
}

fn fails_in_every_way(request: &Seen) -> Answer {
    match request.number {
        1 | 9 => Answer::Raw(429, "slow down".into()),
        2 | 12 => Answer::Raw(500, String::new()),
        3 => Answer::Raw(200, "<html>gateway</html>".into()),
        5 => {
            let error = json!({"error": {"code": 502, "message": "upstream"}});
            Answer::Raw(200, error.to_string())
        }
        7 | 14 => {
            std::thread::sleep(Duration::from_secs(60));
            say("99999")
        }
        _ => answer_in_pixels(request),
    }
}

#[test]
fn faults_a_kill_and_concurrency_change_no_score() {
    let scratch = Scratch::new();
    let clean = Mock::start(answer_in_pixels);
    let expected = scratch.expect(0, &format!("{SMALL} {}", clean.flags("openai/m")));

    let faulty = Mock::start(fails_in_every_way);
    let line = format!("{SMALL} --out run {}", faulty.flags("openai/m"));
    let mut first = scratch.start(&line);
    wait_until(|| faulty.seen().len() == 8);
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(scratch.rows("run/trials.jsonl").len(), 3);

    let resumed = scratch.expect(0, &format!("{line} --concurrency 6 --timeout 4"));
    assert_eq!(scores(&resumed), scores(&expected));
    assert_eq!(scratch.rows("run/trials.jsonl").len(), 12);
    let attempts = scratch.rows("run/attempts.jsonl");
    let failed = attempts.iter().filter(|row| row["error"].is_string());
    assert!(failed.count() >= 7);
}

#[test]
fn a_call_that_never_gets_through_is_not_a_wrong_answer() {
    let scratch = Scratch::new();
    let mock = Mock::start(|request| match request.number {
        0..5 => Answer::Raw(503, "busy".into()),
        _ => answer_in_pixels(request),
    });
    let line = format!("{SMALL} --out run {}", mock.flags("gemini/m"));
    let first = scratch.expect(3, &line);
    assert_eq!(first["settings"][0]["calls"]["transport_errors"], 1);
    assert_eq!(first["settings"][0]["reading"]["strings"], 18);

    let resumed = scratch.expect(0, &line);
    assert_eq!(resumed["settings"][0]["reading"]["strings"], 27);
    assert_eq!(mock.seen().len(), 5 + 12 + 2);
}

/// Repeats the key in an answer, and then in a rejection.
fn echoes_the_key(request: &Seen, header: &str) -> Answer {
    if request.number == 0 {
        return Answer::Text(format!("your key is {KEY}"));
    }
    let given = request.headers[header].to_str().unwrap();
    let error = json!({"error": {"message": format!("bad key {given}")}});
    Answer::Raw(401, error.to_string())
}

#[test]
fn a_missing_or_rejected_key_stops_at_once_and_is_stored_nowhere() {
    for (vendor, header) in [
        ("openai", "authorization"),
        ("anthropic", "x-api-key"),
        ("gemini", "x-goog-api-key"),
    ] {
        let scratch = Scratch::new();
        let variable = format!("{}_API_KEY", vendor.to_uppercase());
        scratch.refuses(&format!("calibrate --model {vendor}/m"), &variable);

        let mock = Mock::start(move |request| echoes_the_key(request, header));
        let model = mock.flags(&format!("{vendor}/m"));
        let key = mock.with_key(vendor, KEY);
        let ran = scratch.run(&format!("{key} {SMALL} --out run {model}"));
        assert_eq!(ran.status, 3, "{}", ran.stderr);
        assert_mentions(&ran.stderr, &variable);

        let seen = mock.seen();
        assert_eq!(seen.len(), 2);
        assert!(seen[0].headers[header].to_str().unwrap().ends_with(KEY));
        scratch.assert_stored_nowhere("run", KEY);
        assert_lacks(ran.stderr, KEY);
        assert_lacks(ran.json, KEY);
    }
}

#[test]
fn budgets_hold_under_concurrency_and_the_run_resumes() {
    let scratch = Scratch::new();
    let mock = Mock::start(answer_in_pixels);
    let model = mock.flags("openai/m");
    let line = format!("{SMALL} --concurrency 8 --out run {model}");
    scratch.refuses(&format!("{line} --max-usd 1"), "unknown");

    let unpriced = scratch.expect(3, &format!("{line} --max-calls 3"));
    assert!(unpriced["settings"][0]["calls"]["usd_per_1000_steps"].is_null());
    assert_eq!(mock.seen().len(), 3);
    let asked = scratch.rows("run/trials.jsonl");
    assert!(
        asked.iter().all(|row| row["chart"] == 0),
        "the first are made"
    );

    let priced = format!("{line} --price-in 1000 --price-out 1");
    scratch.expect(3, &format!("{priced} --max-usd 4"));
    let spent: f64 = scratch
        .rows("run/trials.jsonl")
        .iter()
        .filter_map(|row| row["reply"]["usage"]["usd"].as_f64())
        .sum();
    assert!(spent > 0.0);
    assert!(spent <= 4.0, "{spent}");
    assert!(mock.seen().len() < 12);

    let finished = scratch.expect(0, &priced);
    let calls = &finished["settings"][0]["calls"];
    // 224x400 is 279 tokens to the mock.
    assert_near(&calls["usd_per_1000_steps"], 279.04, 1e-6);
    assert_eq!(mock.seen().len(), 12 + 2);
}
