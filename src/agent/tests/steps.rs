//! Actions, limits and history, with no policy.

use serde_json::json;

use super::harness::{DONE, Scenario, TAP_DEAD_BUTTON, TAP_KETTLE, TAP_TOASTER, saying};
use crate::agent::arm::Protocol;
use crate::agent::rows::trial::Outcome;
use crate::agent::task::definition::Check;
use crate::device::Site;
use crate::device::scripted::{Input, Scene, ScriptedDevice};
use crate::model::Turn;
use crate::model::cost::Prices;
use crate::model::reply::{Reply, Stop, ToolCall};

#[test]
fn a_task_is_graded_on_the_screen_that_the_agent_left() {
    let mut scenario = Scenario::shop();
    let played = scenario.play(&[TAP_KETTLE, DONE]);
    assert_eq!(played.trial.outcome, Outcome::Passed);
    assert_eq!(played.inputs, [Input::Click([100.0, 60.0])]);
    assert_eq!(
        played.trial.steps[1].sent_text,
        "Tapped at [2] link. The screen changed.\n\n\
         URL: http://pages.localhost/kettle\nElements:\n[1] link \"Home\"\n\n\
         Task: Find the kettle."
    );
    let sites = &scenario.device.log.borrow().sites;
    assert!(matches!(&sites[..], [Site::Page(html)] if &**html == "the shop"));

    let astray = Scenario::shop().play(&[TAP_TOASTER, DONE]);
    assert_eq!(astray.trial.outcome, Outcome::Failed);
}

#[test]
fn each_action_reaches_the_device_and_is_reported() {
    let played = Scenario::shop().play(&[
        "type(\"pot\", 4, true)",
        "swipe(\"down\")",
        "click(10, 390)",
        "click(10, 50)",
        "back()",
        "open_url(\"http://pages.localhost/\")",
    ]);
    let inputs = [
        Input::Click([100.0, 140.0]),
        Input::Fill("pot".into()),
        Input::Enter,
        Input::Scroll([0.0, 240.0]),
        Input::Click([10.0, 390.0]),
        Input::Click([10.0, 50.0]),
        Input::Back,
        Input::Open("http://pages.localhost/".into()),
    ];
    assert_eq!(played.inputs, inputs);
    let effects = [
        "Typed it and pressed Enter. The screen changed.",
        "Swiped down. The screen did not change.",
        "Clicked where no element is listed. The screen did not change.",
        "Clicked within [2] link. The screen changed.",
        "Went back. The screen changed.",
        "Opened it. The screen did not change.",
    ];
    assert_eq!(played.effects(), effects);
}

#[test]
fn a_refused_action_never_reaches_the_device() {
    for (call, problem) in [
        ("tap(0)", "no element has that id"),
        ("type(\"a\", 9)", "no element has that id"),
        ("type(\"a\", 2)", "[2] is a link, not a text field"),
        ("click(900, 5)", "that point is outside the screenshot"),
        (
            "open_url(\"kettle\")",
            "only a full http or https address can be opened",
        ),
        ("advance(\"x\")", "there is no tool `advance`"),
    ] {
        let played = Scenario::shop().play(&[call]);
        let told = format!("Not done: {problem}. The screen did not change.");
        assert_eq!(played.effects(), [told]);
        assert_eq!(played.inputs, []);
    }
}

#[test]
fn a_change_of_pixels_alone_is_a_change() {
    let mut scenario = Scenario::shop();
    let scenes = vec![Scene::page("/"), Scene::page("/").coloured([255, 255, 254])];
    scenario.device = ScriptedDevice::slide_show(scenes);
    let played = scenario.play(&["observe()", "observe()"]);
    assert_eq!(played.trial.steps[0].changed, Some(true));
    assert_eq!(played.trial.steps[1].changed, Some(false));
}

#[test]
fn the_step_limit_counts_the_calls_of_policies_too() {
    let mut scenario = Scenario::shop().with_policy("subgoal");
    scenario.rules.max_steps = 3;
    let played = scenario.play(&[TAP_DEAD_BUTTON; 9]);
    assert_eq!(played.trial.outcome, Outcome::StepLimit);
    assert_eq!(played.requests.len(), 3);
    assert_eq!(played.trial.steps.len(), 2);
}

#[test]
fn an_answer_that_comes_too_late_does_not_count() {
    let mut scenario = Scenario::shop();
    scenario.rules.max_seconds = 0.0;
    assert_eq!(scenario.play(&[DONE]).trial.outcome, Outcome::TimeLimit);
}

#[test]
fn no_call_is_made_that_could_pass_the_cost_limit() {
    let mut scenario = Scenario::shop();
    // A reply of 1,000 tokens would cost a dollar.
    scenario.prices = Some(Prices {
        input: 0.0,
        output: 1000.0,
    });
    scenario.rules.max_usd = Some(2.5);
    let played = scenario.play(&[TAP_DEAD_BUTTON; 9]);
    assert_eq!(played.trial.outcome, Outcome::CostLimit);
    assert_eq!(played.requests.len(), 2);
}

#[test]
fn a_refusal_a_lost_call_and_a_failed_reset_are_not_failures() {
    let refusal = Reply {
        stop: Stop::Refused,
        ..Reply::default()
    };
    let refused = Scenario::shop().play_replies(vec![refusal]);
    assert_eq!(refused.trial.outcome, Outcome::Refused);

    let unanswered = Scenario::shop().play(&[]);
    assert_eq!(unanswered.trial.outcome, Outcome::TransportError);

    let mut unready = Scenario::shop();
    unready.task.definition.ready = vec![Check::Script("atKettle".into())];
    assert_eq!(unready.play(&[DONE]).trial.outcome, Outcome::DeviceError);
}

#[test]
fn only_the_newest_images_stay_in_the_history() {
    let mut scenario = Scenario::shop();
    scenario.rules.keep_images = 2;
    let played = scenario.play(&[TAP_TOASTER, "back()", TAP_KETTLE, DONE]);
    let mut pictured = Vec::new();
    for turn in &played.requests[3].turns {
        if let Turn::User { text, image, .. } = turn {
            let says_dropped = text.starts_with("(An earlier screenshot was here.)\n");
            assert_eq!(says_dropped, image.is_none());
            pictured.push(image.is_some());
        }
    }
    assert_eq!(pictured, [false, false, true, true]);
    assert_eq!(played.remembered(3), [TAP_TOASTER, "back()", TAP_KETTLE]);
}

#[test]
fn every_call_of_a_reply_is_answered_and_only_the_first_is_done() {
    let tap = |id: usize| ToolCall {
        id: Some(id.to_string()),
        name: "tap".into(),
        arguments: json!({"id": id}),
    };
    let mut scenario = Scenario::shop();
    scenario.arm.protocol = Some(Protocol::Tools);
    let two_calls = Reply {
        calls: vec![tap(2), tap(1)],
        ..Reply::default()
    };
    let played = scenario.play_replies(vec![two_calls, saying("Here it is.")]);
    let Some(Turn::User { results, .. }) = played.requests[1].turns.last() else {
        panic!("a request ends with the user's turn");
    };
    let results: Vec<&str> = results.iter().map(|result| &*result.text).collect();
    let expected = [
        "Tapped at [2] link. The screen changed.",
        "Not done: only the first call of a reply is carried out.",
    ];
    assert_eq!(results, expected);
    assert_eq!(played.inputs.len(), 1);
    assert_eq!(played.trial.answer.as_deref(), Some("Here it is."));
}

#[test]
fn a_reply_cut_off_before_any_word_leaves_no_empty_turn() {
    let cut_off = Reply {
        stop: Stop::Truncated,
        ..Reply::default()
    };
    let played = Scenario::shop().play_replies(vec![cut_off, saying(DONE)]);
    assert_eq!(played.remembered(1), ["..."]);
    assert_eq!(
        played.told(1),
        ["Not done: the reply was cut off before any action. The screen did not change."]
    );
}
