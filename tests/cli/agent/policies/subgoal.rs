//! The `subgoal` policy.

use serde_json::json;

use super::play::{in_app, turn_it_on};
use crate::mock::{Answer, Seen};
use crate::scripted::{between, tap, tap_id};
use crate::support::assert_mentions;

/// Starts with a subgoal that leads nowhere.
fn plan(record: &str) -> Answer {
    let button = if record.contains("achieved") {
        "the switch"
    } else if record.contains("stalled") {
        "\"Settings\""
    } else {
        "\"Quick settings\""
    };
    Answer::Text(format!("subgoal(\"button {button}\")"))
}

/// Starts with an error, and then follows the subgoal.
fn follower(request: &Seen) -> Answer {
    let text = request.text();
    if request.holds("You plan") {
        return plan(&text);
    }
    let subgoal = between(&text, "Subgoal now: ", "\n").unwrap();
    if text.contains("Record: empty") {
        return tap_id(99);
    }
    if subgoal == "button the switch" {
        return turn_it_on(request);
    }
    let advance = Answer::Call("advance", json!({"evidence": "the heading says Settings"}));
    tap(request, subgoal).unwrap_or(advance)
}

#[test]
#[ignore = "needs Chromium"]
fn the_subgoal_record_takes_each_of_its_five_routes() {
    let played = in_app("openai", "app.switch.1", "--policy subgoal", follower);
    let routes = [
        "1 subgoal",
        "2 error",
        "3 continue",
        "4 stall",
        "4 subgoal",
        "5 continue",
        "6 advance",
        "6 subgoal",
        "7 continue",
        "7 finish",
    ];
    assert_eq!(played.log(), routes);
    played.assert_outcome("passed");
    let last = played.seen.last().unwrap();
    assert_mentions(last.text(), "achieved; evidence: the heading says Settings");
}
