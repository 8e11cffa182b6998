//! A word and then a point, as in `CLICK <x> <y>`.

use optotype_base::pattern;

use super::form::{TextForm, bare_word, labelled};
use crate::listen::forms::code::with_numbers;
use crate::listen::forms::goal::Goal;

pub const FORM: TextForm = TextForm { say };

fn say(prompt: &str, goal: &Goal) -> Option<String> {
    let (Goal::Click(at) | Goal::Move(at) | Goal::DoubleClick(Some(at))) = goal else {
        return Some(labelled(prompt, &bare_word(prompt, goal)?));
    };
    let shown = pattern!(concat!(
        r"\b((?i:(?:left_|double_?)?click|tap|hover|(?:mouse_)?move):? )",
        r"((?:<point>)?[\[(]*<?x(?:-axis)?>?[, ]+<?y(?:-axis)?\b>?[\])]*(?:</point>)?)"
    ));
    let mut commands = shown.captures_iter(prompt);
    let found = commands.find(|found| goal.is_named(found[1].trim_end_matches([':', ' '])))?;
    let command = format!("{}{}", &found[1], with_numbers(&found[2], at)?);
    Some(labelled(prompt, &command))
}
