//! The `verify-stop` policy.

use serde_json::json;

use super::play::{Played, Script, in_app};
use crate::mock::{Answer, Seen};
use crate::scripted::{say, tap};

/// Takes a waiting Apply button as the sign of unfinished work.
fn verify(request: &Seen) -> Answer {
    assert_eq!(request.images().len(), 2);
    if request.text().contains("\"Apply\"\n") {
        say("fail(\"it is not applied\")")
    } else {
        say("pass")
    }
}

/// Chooses the size and forgets Apply, unless its `done` has been rejected.
fn hasty(request: &Seen) -> Answer {
    if request.holds("says that it has finished") {
        return verify(request);
    }
    let done = Answer::Call("done", json!({"answer": "ok"}));
    if request.holds("not complete") {
        return tap(request, "\"Apply\"").unwrap_or(done);
    }
    let text = request.text();
    let size = text.split("size to ").nth(1).unwrap().trim_end_matches('.');
    let way = [
        "button \"Settings\"",
        "button \"Display\"",
        "button \"Text size\"",
        &format!("\"{size}\" unchecked"),
    ];
    let next = way.iter().find_map(|words| tap(request, words));
    next.unwrap_or(done)
}

fn play_text_size(policy: &str, script: Script) -> Played {
    let flags = format!("--policy {policy}");
    in_app("anthropic", "app.text-size.1", &flags, script)
}

#[test]
#[ignore = "needs Chromium"]
fn a_stop_check_rejects_a_false_done_a_set_number_of_times_and_shows_no_check() {
    let by_model = "verify-stop:rejections=2";
    let by_device = "verify-stop:by=device:rejections=2";
    for policy in [by_model, by_device] {
        let played = play_text_size(policy, hasty);
        played.assert_outcome("passed");
        assert_eq!(played.log(), ["5 rejected", "7 accepted"]);
        assert_eq!(played.trial["steps"][4]["claim_held"], false);
        assert_eq!(played.trial["steps"][6]["claim_held"], true);
        assert!(!played.seen.iter().any(|request| request.holds("holds")));
    }

    let idle = play_text_size(by_device, |_| say("ok"));
    idle.assert_outcome("failed");
    assert_eq!(idle.log(), ["1 rejected", "2 rejected", "3 unchecked"]);
}
