//! An action and its parameters in tags, as Midscene plans.

use optotype_base::pattern;
use serde_json::json;

use super::form::{TextForm, location};
use crate::listen::forms::goal::{DONE, Goal};
use crate::listen::forms::point::WrittenPoint;
use crate::stack::actions::ScrollUnit;

pub const FORM: TextForm = TextForm { say };

fn say(prompt: &str, goal: &Goal) -> Option<String> {
    if !prompt.contains("<action-type>") {
        return None;
    }
    let locate = |at: &WrittenPoint| {
        let (key, place) = location(prompt, at).unwrap_or(("bbox", at.corners.clone()));
        // With no label, which would come back in the history as if the user had named it.
        json!({"prompt": "a disc", key: place})
    };
    let lists = |action: &str| {
        let mut listed = pattern!(r#"\btype"?: "?(\w+)"#).captures_iter(prompt);
        listed.any(|found| &found[1] == action)
    };
    let (action, parameters) = match goal {
        Goal::Click(at) => ("Tap", json!({"locate": locate(at)})),
        Goal::Move(at) if lists("Hover") => ("Hover", json!({"locate": locate(at)})),
        Goal::DoubleClick(Some(at)) if lists("DoubleClick") => {
            ("DoubleClick", json!({"locate": locate(at)}))
        }
        Goal::Drag(Some(from), to) if lists("DragAndDrop") => (
            "DragAndDrop",
            json!({"from": locate(from), "to": locate(to)}),
        ),
        Goal::Scroll(scroll) if lists("Scroll") && scroll.may_be_in(ScrollUnit::RoughPixels) => {
            let parameters = json!({
                "scrollType": "singleAction",
                "direction": scroll.direction(),
                "distance": scroll.pixels,
                "locate": locate(&scroll.at),
            });
            ("Scroll", parameters)
        }
        Goal::Wait if prompt.contains("Sleep") => ("Sleep", json!({"timeMs": 1000})),
        Goal::Finish => return Some(format!("<complete success=\"true\">{DONE}</complete>")),
        _ => return None,
    };
    Some(format!(
        "<action-type>{action}</action-type>\n<action-param-json>{parameters}</action-param-json>"
    ))
}
