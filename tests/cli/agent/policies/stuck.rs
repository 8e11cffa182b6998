//! The policies that answer a repeated action: the notice, the resets and the budget.

use super::play::{Played, on_page};
use crate::mock::{Answer, Seen, VENDORS};
use crate::scripted::{TRAP, creature_of_habit, say, tap};
use crate::support::{assert_mentions, string};

fn trapped(vendor: &str, policy: &str) -> Played {
    let flags = format!("--max-steps 5 --policy {policy}");
    on_page(vendor, TRAP, &flags, creature_of_habit)
}

#[test]
#[ignore = "needs Chromium"]
fn each_reset_edits_the_history_as_it_says_in_every_api() {
    for vendor in VENDORS {
        let notice = trapped(vendor, "notice");
        assert_eq!(notice.log(), ["3 notice", "4 notice", "5 notice"]);
        assert_eq!(notice.history_lengths(), [0, 1, 2, 3, 4]);
        assert_mentions(notice.seen[2].text(), "did not change the screen. Try");
        notice.assert_outcome("step_limit");

        let selective = trapped(vendor, "selective-reset");
        assert_eq!(selective.history_lengths(), [0, 1, 2, 2, 2]);
        let summary = "Repeating tap(1) on button \"Next\" got nowhere";
        assert_mentions(selective.seen[3].text(), summary);

        let reset = trapped(vendor, "reset");
        assert_eq!(reset.history_lengths(), [0, 1, 2, 0, 1]);
        assert_eq!(reset.log(), ["4 reset"]);
        reset.assert_outcome("passed");

        let r3 = trapped(vendor, "r3");
        assert_eq!(r3.history_lengths(), [0, 1, 2, 0, 4]);
        assert_eq!(r3.log(), ["4 attempt", "5 recovered"]);
        r3.assert_outcome("passed");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn r3_ends_a_run_after_three_misses() {
    let page = "<button>Next</button>";
    let flags = "--policy r3,notice:after=9";
    let played = on_page("openai", page, flags, creature_of_habit);
    assert_eq!(played.history_lengths(), [0, 1, 0, 0, 0]);
    assert_eq!(
        played.log(),
        ["3 attempt", "4 attempt", "5 attempt", "6 ended"]
    );
    played.assert_outcome("ended_early");
}

#[test]
#[ignore = "needs Chromium"]
fn a_cycle_counts_as_stuck() {
    let page = "<p id=p>A</p><button style='all: unset' \
        onclick=\"p.innerText = p.innerText == 'A' ? 'B' : 'A'\">Next</button>";
    let flags = "--policy notice --max-steps 6";
    let played = on_page("openai", page, flags, creature_of_habit);
    assert_eq!(played.log(), ["6 notice"]);
    assert_mentions(played.seen[5].text(), "back and forth");
}

fn heeds_refusals(request: &Seen) -> Answer {
    if request.holds("so it is refused") {
        return tap(request, "\"Finish\"").unwrap_or(say("ok"));
    }
    creature_of_habit(request)
}

#[test]
#[ignore = "needs Chromium"]
fn the_budget_refuses_a_useless_repeat_and_a_tool_past_its_cap() {
    let played = on_page("anthropic", TRAP, "--policy budget", heeds_refusals);
    assert_eq!(played.log(), ["3 refused"]);
    played.assert_outcome("passed");

    let flags = "--policy budget:tap=2 --max-steps 5";
    let capped = on_page("openai", TRAP, flags, heeds_refusals);
    let effect = string(&capped.trial["steps"][3]["effect"]);
    assert_mentions(effect, "tap has been used 2 times");
    capped.assert_outcome("step_limit");
}
