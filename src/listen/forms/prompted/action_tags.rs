//! An action and its parameters in tags, as Midscene plans.

use serde_json::json;

use super::form::{TextForm, location};
use crate::listen::forms::goal::{DONE, Goal};

pub const FORM: TextForm = TextForm { say };

fn say(prompt: &str, goal: &Goal) -> Option<String> {
    if !prompt.contains("<action-type>") {
        return None;
    }
    let (action, parameters) = match goal {
        Goal::Click(at) => {
            let (key, place) = location(prompt, at).unwrap_or(("bbox", at.corners.clone()));
            // With no label, which would come back in the history as if the user had named it.
            ("Tap", json!({"locate": {"prompt": "a disc", key: place}}))
        }
        Goal::Wait if prompt.contains("Sleep") => ("Sleep", json!({"timeMs": 1000})),
        Goal::Finish => return Some(format!("<complete success=\"true\">{DONE}</complete>")),
        _ => return None,
    };
    Some(format!(
        "<action-type>{action}</action-type>\n<action-param-json>{parameters}</action-param-json>"
    ))
}
