//! The `rollback` policy.

use serde_json::{Value, json};

use super::play::{Played, Script, in_app, turn_it_on};
use crate::mock::{Answer, Seen, VENDORS};
use crate::scripted::{id_of, say, tap};
use crate::support::{assert_mentions, assert_near, list, number};

/// Finds the wrong turn among the steps.
fn review(steps: &str) -> Answer {
    let is_the_blunder = |line: &&str| line.contains("Airplane mode") && line.contains("Tapped");
    let Some(line) = steps.lines().find(is_the_blunder) else {
        return say("continue");
    };
    let step = &line[..1];
    Answer::Text(format!(
        "I see.\nrollback({step}, \"Leave flight mode alone\")"
    ))
}

/// Takes a wrong turn unless `lesson` is in front of it.
fn blunders_without(lesson: &str, request: &Seen) -> Answer {
    let text = request.text();
    if request.holds("You review") {
        return review(&text);
    }
    if !text.contains(lesson)
        && let Some(blunder) = tap(request, "\"Airplane mode\" unchecked")
    {
        return blunder;
    }
    turn_it_on(request)
}

/// Blunders in the same way, and asks for a rollback when it sees what it did.
fn owns_up_without(lesson: &str, request: &Seen) -> Answer {
    let has_blundered = id_of(request, "\"Airplane mode\" checked").is_some();
    if has_blundered && !request.holds("You review") {
        return Answer::Call("rollback", json!({"reason": "wrong switch"}));
    }
    blunders_without(lesson, request)
}

pub fn owns_up(request: &Seen) -> Answer {
    owns_up_without("flight mode", request)
}

fn play_switch(vendor: &str, flags: &str, script: Script) -> Played {
    in_app(vendor, "app.switch.1", flags, script)
}

#[test]
#[ignore = "needs Chromium"]
fn a_rollback_restores_the_chosen_checkpoint_and_carries_its_reflection() {
    let reflection = "It was: tap(3) on switch \"Airplane mode\". \
        The reviewer said: Leave flight mode alone";
    for vendor in VENDORS {
        let played = play_switch(vendor, "--policy rollback", owns_up);
        played.assert_outcome("passed");
        assert_eq!(played.log(), ["3 asked", "4 rollback"]);
        assert_eq!(played.history_lengths(), [0, 1, 2, 0, 1, 2]);
        assert_eq!(played.result["interventions"][1]["depth"], 1);
        assert_mentions(played.seen[5].text(), reflection);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_periodic_review_saves_a_run_that_fails_without_it() {
    let script: Script = |request| blunders_without("flight mode", request);
    play_switch("openai", "", script).assert_outcome("failed");

    let played = play_switch("openai", "--policy rollback:horizon=3", script);
    played.assert_outcome("passed");
    assert_eq!(played.log(), ["4 rollback"]);
    assert_eq!(played.result["interventions"][0]["depth"], 2);
}

fn input_tokens(calls: &Value) -> f64 {
    list(calls)
        .iter()
        .map(|call| number(&call["reply"]["usage"]["input_tokens"]))
        .sum()
}

#[test]
#[ignore = "needs Chromium"]
fn rollbacks_stop_at_their_budget_and_the_reviewer_is_paid_for() {
    let script: Script = |request| owns_up_without("never said", request);
    let flags = "--policy rollback:budget=1 --max-steps 6 --price-in 1 --price-out 0";
    let played = play_switch("openai", flags, script);
    assert_eq!(played.log(), ["3 asked", "4 rollback", "5 refused"]);
    assert_eq!(played.seen.len(), 6);

    let for_steps = input_tokens(&played.trial["steps"]);
    let for_reviews = input_tokens(&played.trial["consults"]);
    assert!(for_reviews > 0.0);
    assert_near(
        &played.result["usd"],
        (for_steps + for_reviews) / 1e6,
        1e-12,
    );
}
