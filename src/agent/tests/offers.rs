//! What is offered and shown: usable tools alone, and the screenshot alone.

use optotype_base::grammar::Fit;
use serde_json::json;

use super::harness::{DONE, Played, Scenario, TAP_KETTLE};
use crate::agent::arm::Protocol;
use crate::device::scripted::Input;
use crate::model::Turn;

fn tool_names(played: &Played, request: usize) -> Vec<&str> {
    let tools = played.requests[request].tools.iter();
    tools.map(|tool| tool.name.as_str()).collect()
}

fn fit(played: &Played, request: usize, reply: &str) -> Fit {
    played.requests[request]
        .grammar
        .as_ref()
        .unwrap()
        .fit(reply)
}

#[test]
fn typing_is_offered_only_beside_a_field_and_opening_only_away_from_the_given_page() {
    let mut scenario = Scenario::shop();
    scenario.rules.usable_tools_only = true;
    let played = scenario.play(&[TAP_KETTLE, DONE]);
    let open_home = "open_url(\"http://pages.localhost/\")";
    let type_pot = "type(\"pot\", 4, true)";

    assert_eq!(fit(&played, 0, type_pot), Fit::Complete);
    assert_eq!(fit(&played, 0, open_home), Fit::Impossible);
    assert_eq!(fit(&played, 1, type_pot), Fit::Impossible);
    assert_eq!(fit(&played, 1, open_home), Fit::Complete);
    assert_eq!(fit(&played, 1, "open_url(\"https://"), Fit::Impossible);

    let instructions = played.requests[1].system.as_deref().unwrap();
    assert!(instructions.contains(open_home));
    assert!(!instructions.contains("type("));
    let recorded = played.trial.steps[1].offered.as_ref().unwrap();
    assert_eq!(recorded.addresses, ["http://pages.localhost/"]);
}

#[test]
fn a_native_tool_lists_the_addresses_that_can_be_opened() {
    let mut scenario = Scenario::shop();
    scenario.rules.usable_tools_only = true;
    scenario.arm.protocol = Some(Protocol::Tools);
    scenario.task.definition.instruction = "Compare with https://a.test/x.".into();
    let played = scenario.play(&["ok"]);
    let tools = &played.requests[0].tools;
    let open_url = tools.iter().find(|tool| tool.name == "open_url").unwrap();
    assert_eq!(
        open_url.parameters["properties"]["url"]["enum"],
        json!(["https://a.test/x"])
    );
}

#[test]
fn a_screenshot_only_arm_is_told_nothing_of_the_elements() {
    let mut scenario = Scenario::shop();
    scenario.arm.screenshot_only = true;
    let played = scenario.play(&["click(10, 130)", "type(\"pot\", true)", TAP_KETTLE, DONE]);

    let inputs = [
        Input::Click([10.0, 130.0]),
        Input::Fill("pot".into()),
        Input::Enter,
    ];
    assert_eq!(played.inputs, inputs);
    assert_eq!(played.trial.steps[0].sent_text, "Task: Find the kettle.");
    assert_eq!(
        played.effects()[2],
        "Not done: there is no tool `tap`. The screen did not change."
    );
    let last = played.requests.last().unwrap();
    assert_eq!(last.images().count(), 3);
    for turn in &last.turns {
        if let Turn::User { text, .. } = turn {
            for of_the_table in ["Toaster", "textbox", "URL"] {
                assert!(!text.contains(of_the_table), "{text}");
            }
        }
    }
}

#[test]
fn a_screenshot_only_arm_takes_ids_only_if_they_are_drawn() {
    for boxes in [false, true] {
        let mut scenario = Scenario::shop();
        scenario.arm.screenshot_only = true;
        scenario.arm.boxes = boxes;
        scenario.arm.protocol = Some(Protocol::Tools);
        let played = scenario.play(&["ok"]);
        assert_eq!(tool_names(&played, 0).contains(&"tap"), boxes);
        let mut tools = played.requests[0].tools.iter();
        let takes_id = tools.any(|tool| tool.parameters["properties"].get("id").is_some());
        assert_eq!(takes_id, boxes);
    }
}
