//! What each kind of noise does to an input.

use super::harness::{Scenario, TAP_DEAD_BUTTON, TAP_KETTLE};
use crate::agent::policy::noise::NoiseKind;
use crate::device::scripted::Input;

#[test]
fn a_repeated_input_arrives_twice() {
    let played = Scenario::shop()
        .with_noise("repeat=1")
        .play(&["swipe(\"up\")"]);
    assert_eq!(played.inputs, vec![Input::Scroll([0.0, -240.0]); 2]);
    assert_eq!(played.trial.steps[0].noise, Some(NoiseKind::Repeat));
}

#[test]
fn an_unexecuted_input_is_reported_as_made_and_the_screen_as_it_is() {
    let played = Scenario::shop()
        .with_noise("unexecuted=1")
        .play(&[TAP_KETTLE]);
    assert_eq!(played.inputs, []);
    assert_eq!(
        played.effects(),
        ["Tapped at [2] link. The screen did not change."]
    );
}

#[test]
fn looking_and_refused_actions_meet_no_noise() {
    let played = Scenario::shop()
        .with_noise("popup=1")
        .play(&["observe()", "tap(9)"]);
    assert_eq!(played.trial.steps[0].noise, None);
    assert_eq!(played.trial.steps[1].noise, None);
}

#[test]
fn a_loading_screen_lasts_for_one_step() {
    let replies = [TAP_KETTLE, "observe()", "observe()"];
    let played = Scenario::shop().with_noise("delay=1").play(&replies);
    assert!(
        played.trial.steps[1]
            .sent_text
            .contains("[1] text \"Loading\"")
    );
    assert!(
        played.trial.steps[2]
            .sent_text
            .contains("[1] link \"Home\"")
    );
}

#[test]
fn a_popup_stays_and_swallows_swipes() {
    let replies = [TAP_DEAD_BUTTON, "swipe(\"down\")", "observe()", "observe()"];
    let played = Scenario::shop().with_noise("popup=1").play(&replies);
    assert_eq!(played.inputs, [Input::Click([100.0, 20.0])]);
    assert!(
        played.trial.steps[3]
            .sent_text
            .contains("[1] button \"Close\"")
    );
}
