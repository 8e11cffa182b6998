//! A call like one that the prompt shows, such as `click(start_box='(x,y)')`.

use super::form::{TextForm, wrapped};
use crate::listen::forms::code;
use crate::listen::forms::goal::Goal;

const LANGUAGES: [&str; 6] = ["python", "py", "javascript", "js", "typescript", "ts"];

pub const FORM: TextForm = TextForm { say };

fn say(prompt: &str, goal: &Goal) -> Option<String> {
    let call = wrapped(prompt, &LANGUAGES, &code::call_for(prompt, goal)?);
    let mut lines = String::new();
    if prompt.contains("Thought:") {
        lines += "Thought: This is the next step.\n";
    }
    if prompt.contains("Action:") {
        lines += "Action: ";
    }
    if call.starts_with("```") && !lines.is_empty() {
        lines += "\n";
    }
    Some(lines + &call)
}
