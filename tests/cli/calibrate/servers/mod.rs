//! `calibrate` asks the model's server as an agent would, and finds a cap on its images.

mod caps;
mod server;
mod simulation;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::{Value, json};

use self::server::{Counting, Fault, Habit, SOUND, Stack};
use crate::mock::{Answer, Mock, answer_in_pixels};
use crate::support::{Ran, Scratch, assert_lacks, assert_mentions, codes, list, number};

const SMALL: &str = "--screen 440x956@1 --max-edge 956 --measure reading";

fn command(mock: &Mock, flags: &str) -> String {
    let model = mock.flags("openai/m");
    format!("calibrate {model} {SMALL} --charts 3 --out run {flags}")
}

fn calibrate(stack: Stack, flags: &str) -> Ran {
    Scratch::new().run(&command(&stack.serve(), flags))
}

fn faults(result: &Value) -> Vec<&Value> {
    let findings = list(&result["findings"]).iter();
    findings.filter(|it| it["severity"] == "fault").collect()
}

fn both_seen() -> Value {
    json!({"history": "seen", "adjacent": "seen", "calls": 2})
}

#[test]
fn every_api_is_sent_a_history_and_adjacent_images_in_two_calls_that_a_dry_run_counts() {
    for model in [
        "openai/m",
        "openai/m --api responses",
        "anthropic/m",
        "gemini/m",
    ] {
        let (scratch, mock) = (Scratch::new(), Mock::start(answer_in_pixels));
        let line = format!("calibrate {} {SMALL} --charts 2", mock.flags(model));
        let planned = scratch.expect(0, &format!("{line} --dry-run"));
        assert_eq!(scratch.expect(0, &line)["conversation"], both_seen());
        let seen = mock.seen();
        assert_eq!((seen.len(), &planned["calls"]), (4, &json!(4)));
        assert_eq!(planned["calls_range"], json!([2, 22]));

        assert_eq!((seen[2].messages().len(), seen[3].messages().len()), (3, 1));
        for request in &seen[2..] {
            let images = request.images();
            assert!(images.len() == 2 && images[0] != images[1]);
            for line in optotype::inspect(&images[0], None).unwrap().lines {
                assert!(!request.holds(&format!("{}\\n", line.text)));
            }
        }
    }
}

#[test]
fn the_calls_are_held_to_the_budget_resumed_and_reported_from_their_rows() {
    let (scratch, mock) = (Scratch::new(), SOUND.with(Fault::KeepsLastImage).serve());
    let prices = "--price-in 1000 --price-out 0 --max-usd";
    let stopped = scratch.expect(3, &command(&mock, &format!("{prices} 5")));
    assert_eq!(codes(&stopped), ["incomplete"]);
    assert_mentions(&stopped["findings"][0]["message"], "--max-usd");
    assert_eq!(mock.seen().len(), 3);
    scratch.expect(3, &command(&mock, "--max-calls 5"));

    let result = scratch.expect(1, &command(&mock, ""));
    let calls = number(&result["conversation"]["calls"]) as usize;
    assert_eq!(mock.seen().len(), 3 + calls);
    assert_eq!(scratch.rows("run/conversations.jsonl").len(), calls);
    assert_eq!(scratch.expect(1, "report run"), result);
    assert_mentions(scratch.report("run/report.html"), "A, blank");

    assert_mentions(&result["findings"][0]["message"], "for two images");
    scratch.expect(1, &command(&mock, ""));
    assert_eq!(mock.seen().len(), 3 + calls);
}

#[test]
fn a_model_that_heeds_one_image_is_not_the_servers_fault() {
    for (habit, counting, verdict, words) in [
        (Habit::FirstWithText, Counting::Absent, "seen", None),
        (
            Habit::First,
            Counting::Honest,
            "ambiguous",
            Some("seems to arrive"),
        ),
        (
            Habit::Last,
            Counting::Absent,
            "ambiguous",
            Some("cause is ambiguous"),
        ),
    ] {
        let stack = Stack {
            habit,
            counting,
            ..SOUND
        };
        let Ran { status, json, .. } = calibrate(stack, "");
        assert_eq!(
            (status, &json["conversation"]["history"]),
            (0, &json!(verdict))
        );
        assert_eq!(codes(&json), Vec::from_iter(words.map(|_| "image_unread")));
        assert_mentions(&json["findings"], words.unwrap_or_default());
        assert!(codes(&calibrate(stack, "--keep-images 1").json).is_empty());
    }
}

#[test]
fn a_model_that_a_history_puts_off_is_not_the_servers_fault() {
    let stack = Stack {
        habit: Habit::LostInAHistory,
        counting: Counting::Absent,
        ..SOUND
    };
    let result = calibrate(stack, "").json;
    assert_eq!(codes(&result), ["image_unread"]);
    assert_eq!(result["conversation"]["adjacent"], "seen");
}

#[test]
fn a_model_that_reads_nothing_is_not_asked() {
    let blind = Stack {
        missed_strings: 1.0,
        ..SOUND.with(Fault::KeepsFirstImage)
    };
    let expected = json!({"history": "not_measured", "adjacent": "not_measured", "calls": 0});
    assert_eq!(calibrate(blind, "").json["conversation"], expected);
}

#[test]
fn an_outage_or_a_rate_limit_leaves_the_run_to_be_resumed_and_is_no_fault() {
    for is_limit in [false, true] {
        let is_over = Arc::new(AtomicBool::new(false));
        let has_passed = Arc::clone(&is_over);
        let mock = Mock::start(move |request| match request.number {
            _ if has_passed.load(Relaxed) => SOUND.answer(request),
            _ if is_limit && request.images().len() > 1 => Answer::error(429, "slow down"),
            3.. if !is_limit => Answer::error(500, "down"),
            _ => SOUND.answer(request),
        });
        let (scratch, line) = (Scratch::new(), command(&mock, "--attempts 1"));
        assert_eq!(codes(&scratch.expect(3, &line)), ["incomplete"]);
        is_over.store(true, Relaxed);
        assert_eq!(scratch.expect(0, &line)["conversation"], both_seen());
    }
}

#[test]
fn an_error_that_passes_is_no_finding() {
    let mock = Mock::start(|request| match request.number {
        3 | 5 => Answer::error(500, "one machine of two is down"),
        _ => SOUND.answer(request),
    });
    let result = Scratch::new().expect(0, &command(&mock, "--attempts 1"));
    assert!(codes(&result).is_empty());
    assert_eq!(result["conversation"]["history"], "seen");
}

#[test]
fn a_baseline_has_the_server_asked_again() {
    let scratch = Scratch::new();
    scratch.expect(0, &command(&SOUND.serve(), "--save-baseline base.json"));
    let worse = SOUND.with(Fault::FusesIntoFirst).serve();
    let result = scratch.expect(1, &command(&worse, "--baseline base.json"));
    assert_mentions(&result["findings"], "adjacent_images_fused");
}

#[test]
fn a_run_in_the_edition_of_an_older_baseline_is_asked_too() {
    let scratch = Scratch::new();
    scratch.expect(0, &command(&SOUND.serve(), "--save-baseline base.json"));
    let mut baseline = scratch.json("base.json");
    baseline["edition"] = json!(4);
    scratch.write("base.json", baseline.to_string());
    std::fs::remove_dir_all(scratch.path("run")).unwrap();
    let fusing = SOUND.with(Fault::FusesIntoFirst).serve();
    let result = scratch.run(&command(&fusing, "--baseline base.json")).json;
    assert_eq!(result["edition"], 4);
    assert_eq!(result["conversation"]["adjacent"], "unseen");
}

#[test]
fn a_run_that_began_without_these_questions_never_gains_them() {
    let (scratch, mock) = (Scratch::new(), SOUND.with(Fault::KeepsFirstImage).serve());
    scratch.expect(3, &command(&mock, "--max-calls 2"));
    let mut manifest = scratch.json("run/run.json");
    let setup = manifest["setup"].as_object_mut().unwrap();
    assert_eq!(setup.remove("asks_as_an_agent"), Some(json!(true)));
    scratch.write("run/run.json", manifest.to_string());

    assert_lacks(scratch.expect(0, &command(&mock, "")), "conversation");
    assert_eq!(mock.seen().len(), 3);
}

#[test]
fn a_stored_conversation_gives_its_finding_and_resumes_with_no_call() {
    let (scratch, mock) = (Scratch::new(), SOUND.serve());
    scratch.copy("tests/fixtures/conversation");
    let reported = scratch.expect(1, "report run");
    assert_eq!(codes(&reported), ["adjacent_images_fused"]);
    let expected = json!({"history": "seen", "adjacent": "unseen", "calls": 5});
    assert_eq!(reported["conversation"], expected);
    assert_eq!(
        scratch.expect(1, &command(&mock, ""))["conversation"],
        expected
    );
    assert!(mock.seen().is_empty());
}
