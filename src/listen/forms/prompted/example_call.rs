//! A call like one that the prompt shows, such as `click(start_box='(x,y)')`.

use super::form::{TextForm, bare_word, labelled, wrapped};
use crate::listen::forms::code;
use crate::listen::forms::goal::Goal;

const LANGUAGES: [&str; 6] = ["python", "py", "javascript", "js", "typescript", "ts"];

pub const FORM: TextForm = TextForm { say };

fn say(prompt: &str, goal: &Goal) -> Option<String> {
    let call = code::call_for(prompt, goal).map(|call| wrapped(prompt, &LANGUAGES, &call));
    Some(labelled(prompt, &call.or_else(|| bare_word(prompt, goal))?))
}
