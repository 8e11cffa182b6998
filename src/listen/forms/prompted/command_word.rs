//! A word and then a point, as in `CLICK <x> <y>`.

use optotype_base::pattern;

use super::form::{TextForm, bare_word, labelled};
use crate::listen::forms::code::with_numbers;
use crate::listen::forms::goal::Goal;

pub const FORM: TextForm = TextForm { say };

fn say(prompt: &str, goal: &Goal) -> Option<String> {
    let Goal::Click(at) = goal else {
        return Some(labelled(prompt, &bare_word(prompt, goal)?));
    };
    let shown = pattern!(concat!(
        r"\b((?i:(?:left_)?click|tap):? )",
        r"((?:<point>)?[\[(]*<?x(?:-axis)?>?[, ]+<?y(?:-axis)?\b>?[\])]*(?:</point>)?)"
    ));
    let found = shown.captures(prompt)?;
    let command = format!("{}{}", &found[1], with_numbers(&found[2], at)?);
    Some(labelled(prompt, &command))
}
