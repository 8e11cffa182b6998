//! The forms of text that a prompt describes in place of tools or a schema.

use optotype_base::pattern;
use regex::Captures;
use serde_json::{Value, json};

use super::Form;
use super::goal::{DONE, Goal, WrittenPoint};
use super::tools::OfferedTool;
use crate::api::request::Request;

pub fn say(request: &Request, goal: &Goal) -> Option<(String, Form)> {
    let prompt = format!("{}{}", request.instructions, request.texts.join("\n"));
    let action = if prompt.contains("<action-type>") {
        in_tags(&prompt, goal)
    } else if prompt.contains("<tool_call>") {
        in_tool_call_tags(&prompt, goal)
    } else if let Some(example) = example_of_click(&prompt) {
        as_call(&prompt, example, goal)
    } else {
        // A user's own question about points gets the list of them.
        let Goal::Click(at) = goal else { return None };
        let (key, place) = location(&request.instructions, at)?;
        return Some((json!({key: place}).to_string(), Form::Location));
    };
    Some((action?, Form::Prompted))
}

/// The key under which the prompt shows a box or a point, and its value.
fn location<'a>(prompt: &'a str, at: &WrittenPoint) -> Option<(&'a str, Value)> {
    let shown = pattern!(r#"\b(bbox(?:_2d)?|box_2d|point(?:_2d)?)"?\??:\s*\["#).captures(prompt)?;
    let key = shown.get(1)?.as_str();
    let place = if key.contains("box") {
        &at.corners
    } else {
        &at.pair
    };
    Some((key, place.clone()))
}

/// As Midscene plans.
fn in_tags(prompt: &str, goal: &Goal) -> Option<String> {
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

/// As Qwen's prompts have it, with the tools' declarations in the text.
fn in_tool_call_tags(prompt: &str, goal: &Goal) -> Option<String> {
    let declared = pattern!(r"(?s)<tools>\s*(\{.*?)</tools>").captures(prompt)?;
    let declarations = serde_json::Deserializer::from_str(&declared[1]).into_iter::<Value>();
    let call = declarations
        .map_while(Result::ok)
        .find_map(|declaration| OfferedTool::read(&declaration).call_for(goal))?;
    let call = json!({"name": call.name, "arguments": call.arguments});
    Some(format!("<tool_call>\n{call}\n</tool_call>"))
}

/// A call whose arguments are the axes' names, as UI-TARS's `click(start_box='(x,y)')`.
fn example_of_click(prompt: &str) -> Option<&str> {
    let calls = pattern!(r"\b(?:left_)?(?:click|tap)\((?:[^()\n]|\([^()\n]*\))*\)");
    let has_axes = pattern!(r"\bx1?[, ]+y1?\b");
    let mut examples = calls.find_iter(prompt).map(|found| found.as_str());
    examples.find(|example| has_axes.is_match(example))
}

fn as_call(prompt: &str, example: &str, goal: &Goal) -> Option<String> {
    let call = match goal {
        Goal::Click(at) => with_numbers(example, at),
        Goal::Wait if prompt.contains("wait()") => "wait()".into(),
        Goal::Finish => {
            let shown = pattern!(r"\b(finished|finish|done|stop)\((\w+=)?").captures(prompt)?;
            match shown.get(2) {
                Some(argument) => format!("{}({}'{DONE}')", &shown[1], argument.as_str()),
                None => format!("{}()", &shown[1]),
            }
        }
        _ => return None,
    };
    let mut lines = String::new();
    if prompt.contains("Thought:") {
        lines += "Thought: This is the next step.\n";
    }
    if prompt.contains("Action:") {
        lines += "Action: ";
    }
    Some(lines + &call)
}

fn with_numbers(example: &str, at: &WrittenPoint) -> String {
    let is_box = example.contains("x2");
    let [left, top, right, bottom] = &at.sides;
    let number = |name: &Captures<'_>| {
        let value = match &name[0] {
            "x1" if is_box => left,
            "y1" if is_box => top,
            "x2" => right,
            "y2" => bottom,
            "x" | "x1" => &at.x,
            _ => &at.y,
        };
        value.to_string()
    };
    let names = pattern!(r"\b[xy][12]?\b");
    names.replace_all(example, number).into_owned()
}
