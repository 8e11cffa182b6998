//! Each policy's main path, by what the model is sent.

use super::harness::{DONE, Scenario, TAP_DEAD_BUTTON, TAP_KETTLE, TAP_TOASTER};
use crate::agent::rows::trial::{InterventionKind as Kind, Outcome};

const DEAD: &str = TAP_DEAD_BUTTON;
const LOOK: &str = "observe()";
const ASK_FOR_ROLLBACK: &str = "rollback(\"wrong page\")";

fn under(policy: &str) -> Scenario {
    Scenario::shop().with_policy(policy)
}

#[test]
fn notice_says_that_the_agent_is_stuck_and_keeps_its_history() {
    let played = under("notice").play(&[DEAD, DEAD, DONE]);
    assert_eq!(
        played.told(1)[1],
        "Your last call did not change the screen. Try something else."
    );
    assert_eq!(
        played.told(2)[1],
        "You have made the same call 2 times in a row, and the screen has not changed."
    );
    assert_eq!(played.remembered(2), [DEAD, DEAD]);
}

#[test]
fn notice_names_a_cycle() {
    let played = under("notice:cycles=2").play(&[TAP_TOASTER, "back()", TAP_TOASTER, DONE]);
    assert_eq!(played.interventions(), [Kind::Notice]);
    assert_eq!(
        played.told(3)[1],
        "Your last 3 calls went back and forth between the same two screens."
    );
}

#[test]
fn reset_drops_the_history_for_good() {
    let played = under("reset").play(&[LOOK, DEAD, DEAD, TAP_KETTLE, DONE]);
    assert_eq!(played.interventions(), [Kind::Reset]);
    assert_eq!(played.requests[3].turns.len(), 1);
    assert_eq!(played.remembered(4), [TAP_KETTLE]);
}

#[test]
fn selective_reset_drops_only_the_repeats() {
    let played = under("selective-reset").play(&[LOOK, DEAD, DEAD, DONE]);
    assert_eq!(played.remembered(3), [LOOK, DEAD]);
    assert_eq!(
        played.told(3)[1],
        "Repeating tap(1) on button \"Dead\" got nowhere, \
         so the repeats were removed from this conversation."
    );
}

#[test]
fn r3_gives_the_history_back_with_the_attempt_that_worked() {
    let played = under("r3").play(&[DEAD, DEAD, LOOK, TAP_KETTLE, DONE]);
    assert_eq!(
        played.interventions(),
        [Kind::Attempt, Kind::Attempt, Kind::Recovered]
    );
    assert_eq!(played.requests[2].turns.len(), 1);
    assert_eq!(played.requests[3].turns.len(), 1);
    assert_eq!(played.remembered(4), [DEAD, DEAD, TAP_KETTLE]);
}

#[test]
fn r3_gives_up_when_no_attempt_works() {
    let played = under("r3").play(&[DEAD; 9]);
    assert_eq!(played.trial.outcome, Outcome::EndedEarly);
    assert_eq!(played.requests.len(), 2 + 3);
}

#[test]
fn budget_refuses_a_useless_call_and_one_over_its_cap() {
    let played = under("budget:tap=2").play(&[DEAD, DEAD, TAP_KETTLE, "tap(1)"]);
    assert_eq!(played.inputs.len(), 2);
    assert_eq!(
        played.effects()[1],
        "Not done: this call has already had no effect on this screen, so it is refused; \
         choose another. The screen did not change."
    );
    assert_eq!(
        played.effects()[3],
        "Not done: tap has been used 2 times, which is its limit; use another tool, or finish. \
         The screen did not change."
    );
}

#[test]
fn rollback_restores_the_screen_and_keeps_only_a_reflection() {
    let verdict = "rollback(2, \"Not the toaster\")";
    let replies = [
        LOOK,
        TAP_TOASTER,
        ASK_FOR_ROLLBACK,
        verdict,
        TAP_KETTLE,
        DONE,
    ];
    let played = under("rollback").play(&replies);
    assert_eq!(played.trial.outcome, Outcome::Passed);
    assert_eq!(played.interventions(), [Kind::Asked, Kind::Rollback]);
    let question = [
        "Steps so far:\n1. observe(): Looked again. The screen did not change.\n\
         2. tap(3) on link \"Toaster\": Tapped at [3] link. The screen changed.",
        "The agent asks for a rollback: \"wrong page\"",
    ];
    assert_eq!(played.told(3), question);
    assert_eq!(played.remembered(4), [LOOK]);
    assert_eq!(
        played.told(5)[1],
        "An earlier attempt was undone. It was: tap(3) on link \"Toaster\". \
         The reviewer said: Not the toaster"
    );
}

#[test]
fn rollback_says_when_the_screen_is_not_as_it_was() {
    let mut scenario = under("rollback:horizon=1");
    scenario.device.restores_whole = false;
    let played = scenario.play(&[TAP_TOASTER, "rollback(1)", DONE]);
    assert_eq!(
        played.interventions(),
        [Kind::Rollback, Kind::RestoreDiffers]
    );
    assert_eq!(
        played.told(2)[0],
        "The screen could not be put back exactly as it was."
    );
}

#[test]
fn rollback_undoes_nothing_without_a_verdict_that_names_a_listed_step() {
    for (verdict, kind) in [
        ("continue", Kind::Continue),
        ("rollback(0)", Kind::UnusableVerdict),
        ("rollback(2)", Kind::UnusableVerdict),
        ("rollback(99999999999999999999999)", Kind::UnusableVerdict),
        ("I cannot say.", Kind::UnusableVerdict),
    ] {
        let played = under("rollback").play(&[TAP_KETTLE, ASK_FOR_ROLLBACK, verdict, DONE]);
        assert_eq!(played.interventions(), [Kind::Asked, kind], "{verdict}");
        assert_eq!(played.told(3)[1], "The reviewer says to continue.");
        assert_eq!(played.trial.outcome, Outcome::Passed);
    }
}

#[test]
fn subgoal_plans_again_after_an_advance_and_after_a_stall() {
    let played = under("subgoal:stall=2").play(&[
        "subgoal(\"open it\")",
        TAP_KETTLE,
        "advance(\"its page\")",
        "subgoal(\"buy it\")",
        "tap(9)",
        LOOK,
        "",
        DONE,
    ]);
    assert_eq!(played.told(0), ["Record: empty"]);
    assert_eq!(
        played.told(7)[1],
        "Record:\n- open it: achieved; evidence: its page\n\
         - buy it: tap(9) failed. Not done: no element has that id. The screen did not change.\n\
         - buy it: stalled; 2 steps changed nothing, the last being observe()\n\
         Subgoal now: finish the task\n\
         Call advance when the screen shows that it is achieved."
    );
    assert_eq!(played.interventions().last(), Some(&Kind::Finish));
}

#[test]
fn verify_stop_sends_the_agent_back_with_the_verifiers_reason() {
    let played = under("verify-stop").play(&[DONE, "fail(\"no kettle\")", TAP_KETTLE, DONE]);
    assert_eq!(played.told(1), ["Steps so far: none", "Its answer: \"ok\""]);
    assert_eq!(played.requests[1].images().count(), 2);
    assert_eq!(
        played.effects()[0],
        "Not done: a check found that the task is not complete: no kettle. \
         The screen did not change."
    );
    assert_eq!(played.interventions(), [Kind::Rejected, Kind::Unchecked]);
    assert_eq!(played.trial.outcome, Outcome::Passed);
}

#[test]
fn verify_stop_by_device_asks_no_model() {
    let played = under("verify-stop:by=device:rejections=2").play(&[DONE, TAP_KETTLE, DONE]);
    assert_eq!(played.interventions(), [Kind::Rejected, Kind::Accepted]);
    assert_eq!(played.requests.len(), 3);
    assert_eq!(played.trial.steps[0].claim_held, Some(false));
}

#[test]
fn an_agent_that_finishes_on_its_last_call_is_not_verified() {
    let mut scenario = under("verify-stop");
    scenario.rules.max_steps = 2;
    let played = scenario.play(&[TAP_KETTLE, DONE]);
    assert_eq!(played.interventions(), [Kind::Unchecked]);
    assert_eq!(played.trial.outcome, Outcome::Passed);
}
