//! What stops an episode before the model is called.

use crate::mock::Mock;
use crate::scripted::{ANSWER_IS_OK, creature_of_habit, task};
use crate::support::{Scratch, assert_mentions};

#[test]
#[ignore = "needs Chromium"]
fn a_reset_that_did_not_take_is_no_result() {
    let scratch = Scratch::new();
    let used = task("t", "<p>Used", ANSWER_IS_OK);
    scratch.write("task.toml", used + "ready = [{ page_contains = 'New' }]");
    let mock = Mock::start(creature_of_habit);
    let result = scratch.expect(3, &format!("agent task.toml {}", mock.flags("openai/m")));
    assert_mentions(&result["error"], "not in its starting state");
    assert!(mock.seen().is_empty());
}

#[test]
fn a_wrong_policy_or_noise_is_refused_by_name() {
    let scratch = Scratch::new();
    for (flags, words) in [
        ("--policy r3:tries=2", "r3:after=2:cycles=3:attempts=3"),
        ("--policy notice:after=0", "from 1 to 1000"),
        ("--policy reset,reset", "given twice"),
        ("--noise delay=20", "from 0 to 1"),
    ] {
        scratch.refuses(&format!("agent app --task app.sync.1 {flags}"), words);
    }
}
