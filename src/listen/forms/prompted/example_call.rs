//! A call like one that the prompt shows, such as `click(start_box='(x,y)')`.

use optotype_base::pattern;

use super::form::{TextForm, bare_word, labelled, wrapped};
use crate::listen::forms::code;
use crate::listen::forms::goal::Goal;

const LANGUAGES: [&str; 6] = ["python", "py", "javascript", "js", "typescript", "ts"];

pub const FORM: TextForm = TextForm { say };

fn say(prompt: &str, goal: &Goal) -> Option<String> {
    let call = code::call_for(prompt, goal).map(|call| fenced(prompt, &call));
    Some(labelled(prompt, &call.or_else(|| bare_word(prompt, goal))?))
}

/// A fence's word may choose the tool that runs it, so that of the function's own example is best.
fn fenced(prompt: &str, call: &str) -> String {
    let function = call.split_inclusive('(').next().unwrap_or(call);
    let mut fences = pattern!(r"```(\w+)\n(.*)").captures_iter(prompt);
    let is_for_reading =
        |word: &str| matches!(word, "txt" | "text" | "plaintext" | "markdown" | "md");
    match fences.find(|fence| fence[2].starts_with(function) && !is_for_reading(&fence[1])) {
        Some(fence) => format!("```{}\n{call}\n```", &fence[1]),
        None => wrapped(prompt, &LANGUAGES, call),
    }
}
