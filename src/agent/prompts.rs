//! The words that the harness says to a model. A registration freezes them.

use serde_json::{Value, json};

use crate::device::Element;
use crate::schema::arm::{Arm, LoopRules, Protocol};
use crate::schema::task::Definition;

pub const CUT_OFF: &str = "the reply was cut off before any action";
pub const REPEATED: &str =
    "You have made the same call {times} times in a row, and the screen has not changed.";
pub const ONE_AT_A_TIME: &str = "Not done: only the first call of a reply is carried out.";
pub const NOT_AS_IT_WAS: &str = "The screen could not be put back exactly as it was.";
pub const IMAGE_DROPPED: &str = "(An earlier screenshot was here.)";

pub fn system(arm: &Arm, rules: &LoopRules) -> String {
    let how = match arm.protocol() {
        Protocol::Tools => {
            "Call one tool at a time, and call done with your answer when you have finished.".into()
        }
        Protocol::Text => {
            let calls: Vec<String> = arm.tools(rules).iter().map(|tool| tool.usage()).collect();
            format!(
                "Reply with exactly one of these calls:\n{}",
                calls.join("\n")
            )
        }
    };
    format!("You operate a web browser to do a task. {how}")
}

pub fn task(task: &Definition, rules: &LoopRules) -> String {
    match task.url.as_ref().filter(|_| rules.agent_opens_page) {
        Some(url) => format!("Task: Open {url}. {}", task.instruction),
        None => format!("Task: {}", task.instruction),
    }
}

/// It gives no coordinates, so it is the same in every arm.
pub fn observation(url: &str, elements: &[Element]) -> String {
    let row = |(id, element): (usize, &Element)| {
        let name = if element.name.is_empty() {
            String::new()
        } else {
            format!(" {:?}", element.name)
        };
        format!("\n[{id}] {}{name} {}", element.role, element.state)
            .trim_end()
            .to_owned()
    };
    let rows: String = (1..).zip(elements).map(row).collect();
    format!(
        "URL: {}\nElements:{}",
        url.chars().take(300).collect::<String>(),
        if rows.is_empty() { " none" } else { &rows }
    )
}

pub fn effect(report: &str, notices: &[String], changed: bool) -> String {
    let screen = if changed {
        "The screen changed."
    } else {
        "The screen did not change."
    };
    [report]
        .into_iter()
        .chain(notices.iter().map(String::as_str))
        .chain([screen])
        .collect::<Vec<_>>()
        .join(" ")
}

/// Each prompt as it would be sent, with a sample standing in for the page.
pub fn frozen(arm: &Arm, rules: &LoopRules, _edition: crate::editions::Edition) -> Value {
    let sample = Element {
        role: "role".into(),
        name: "name".into(),
        state: "state".into(),
        ..Element::default()
    };
    let definition = Definition {
        instruction: "instruction".into(),
        url: Some("url".into()),
        ..Definition::default()
    };
    let mut frozen = json!({
        "system": system(arm, rules),
        "tools": arm.tools(rules).iter().map(|tool| tool.usage()).collect::<Vec<_>>(),
        "task": task(&definition, rules),
        "observation": observation("url", &[sample]),
        "notes": [effect("report", &[], true), effect("report", &[], false), CUT_OFF, REPEATED, ONE_AT_A_TIME, IMAGE_DROPPED],
    });
    for policy in &arm.policy {
        frozen[policy.name.word()] = json!(super::policy::words(policy));
    }
    frozen
}
