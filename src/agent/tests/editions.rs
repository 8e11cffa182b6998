//! A trial is told the words of its own edition, whichever is the newest.

use super::harness::{DONE, Scenario, TAP_DEAD_BUTTON};
use crate::agent::policy::replay::recorded::{first_stuck_step, request_at};
use crate::device::scripted::Input;
use crate::editions::{Edition, Template, added_by_test};

const SWIPE: &str = "swipe(\"down\")";

fn add_second_edition() -> Edition {
    let mut contents = *Edition::FIRST.contents();
    contents.pages.cover_script = "secondCover";
    contents.defaults.agent.swipe_share = 0.5;
    let wording = &mut contents.wording;
    wording.prompts.system_in_text = Template("Choose:\n{calls}");
    wording.prompts.task = Template("Goal: {instruction}");
    wording.tools.descriptions.observe = "Peek.";
    wording.observation.table = Template("At {url}:{rows}");
    wording.effects.swiped = Template("Moved {direction}.");
    wording.notice.no_effect = "That was idle.";
    added_by_test::add(contents)
}

fn scenario(edition: Edition) -> Scenario {
    let scenario = Scenario {
        edition,
        ..Scenario::shop()
    };
    // This noise never comes, but the loop still asks the cover script.
    scenario.with_policy("notice").with_noise("popup=0")
}

#[test]
fn a_trial_of_a_later_edition_gets_the_new_words() {
    let mut scenario = scenario(add_second_edition());
    let played = scenario.play(&[SWIPE, DONE]);
    assert!(
        played
            .trial
            .system
            .starts_with("Choose:\nobserve(): Peek.\n")
    );
    let sent = &played.trial.steps[1].sent_text;
    let opening = "Moved down. The screen did not change.\n\nThat was idle.\n\nAt http";
    assert!(sent.starts_with(opening), "{sent}");
    assert!(sent.ends_with("Goal: Find the kettle."), "{sent}");
    assert_eq!(played.inputs, [Input::Scroll([0.0, 200.0])]);
    assert_eq!(
        scenario.device.log.borrow().scripts[0],
        "(secondCover).isUp()"
    );
}

#[test]
fn a_trial_of_the_first_edition_is_the_same_once_there_is_a_second() {
    let all_that_is_sent = || {
        let mut scenario = scenario(Edition::FIRST);
        let played = scenario.play(&[SWIPE, DONE]);
        assert!(played.trial.steps[1].sent_text.starts_with("Swiped down."));
        let scripts = scenario.device.log.borrow().scripts.clone();
        (format!("{:?}", played.requests), played.inputs, scripts)
    };
    let before = all_that_is_sent();
    add_second_edition();
    assert_eq!(all_that_is_sent(), before);
}

#[test]
fn a_replay_rebuilds_the_request_that_was_sent_in_any_edition() {
    for edition in [Edition::FIRST, add_second_edition()] {
        let mut scenario = scenario(edition);
        scenario.arm.path = None;
        let played = scenario.play(&[TAP_DEAD_BUTTON, TAP_DEAD_BUTTON, DONE]);
        let steps = &played.trial.steps;
        assert_eq!(first_stuck_step(steps), Some(2));
        let Scenario {
            arm, rules, task, ..
        } = &scenario;
        let images = vec![None; steps.len()];
        let policy = arm.policy.first();
        let rebuilt = request_at(edition, arm, rules, &task.definition, steps, images, policy);
        assert_eq!(format!("{rebuilt:?}"), format!("{:?}", played.requests[2]));
    }
}
