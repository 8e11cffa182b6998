//! A call like the prompt's example, such as UI-TARS's `click(start_box='(x,y)')`.

use optotype_base::pattern;
use regex::Captures;

use super::form::TextForm;
use crate::listen::forms::goal::{DONE, Goal, WrittenPoint};

pub const FORM: TextForm = TextForm {
    is_described_in: |prompt| example_of_click(prompt).is_some(),
    say,
    convention: None,
};

/// A call whose arguments are the axes' names.
fn example_of_click(prompt: &str) -> Option<&str> {
    let calls = pattern!(r"\b(?:left_)?(?:click|tap)\((?:[^()\n]|\([^()\n]*\))*\)");
    let has_axes = pattern!(r"\bx1?[, ]+y1?\b");
    let mut examples = calls.find_iter(prompt).map(|found| found.as_str());
    examples.find(|example| has_axes.is_match(example))
}

fn say(prompt: &str, goal: &Goal) -> Option<String> {
    let call = match goal {
        Goal::Click(at) => with_numbers(example_of_click(prompt)?, at),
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
