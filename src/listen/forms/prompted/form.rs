//! What a file of this folder says of its form.

use optotype_base::pattern;
use serde_json::Value;

use crate::api::request::Request;
use crate::listen::forms::goal::Goal;
use crate::listen::forms::point::WrittenPoint;

pub struct TextForm {
    /// `None` if the prompt does not describe this form, or the form has no way to say it.
    pub say: fn(prompt: &str, &Goal) -> Option<String>,
}

/// The answer in the fence or the tags that the prompt asks for.
pub fn wrapped(prompt: &str, languages: &[&str], answer: &str) -> String {
    let fences =
        pattern!(r"(?i)```(\w+)|\b(\w+) (?:code ?block|fence|block)").captures_iter(prompt);
    let mut named =
        fences.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str().to_lowercase()));
    let language = named.find(|name| languages.contains(&name.as_str()));
    let forbids =
        pattern!(r"(?i)\b(no|not|never|without)\b[^.\n]{0,30}(markdown|fence|code block|backtick)");
    let answer = match language {
        Some(language) if !forbids.is_match(prompt) => format!("```{language}\n{answer}\n```"),
        _ => answer.to_owned(),
    };
    match pattern!(r"</(answer|action|code|json|output)>").captures(prompt) {
        Some(tag) => format!("<{0}>{answer}</{0}>", &tag[1]),
        None => answer,
    }
}

/// The action after the labels that the prompt shows.
pub fn labelled(prompt: &str, action: &str) -> String {
    let mut lines = String::new();
    if prompt.contains("Thought:") {
        lines += "Thought: This is the next step.\n";
    }
    if let Some(label) = pattern!(r"\b(?:Actions?|ACTION):").find(prompt) {
        lines += label.as_str();
        lines += if action.starts_with("```") { "\n" } else { " " };
    }
    lines + action
}

/// A command in capitals that takes nothing, such as `DONE`, in its fence if it has one.
pub fn bare_word(prompt: &str, goal: &Goal) -> Option<String> {
    if !matches!(goal, Goal::Finish | Goal::Wait | Goal::Look) {
        return None;
    }
    let words = pattern!(r"```[A-Z_]{3,}```|\b[A-Z_]{3,}\b").find_iter(prompt);
    let fitting = words.filter(|word| goal.is_named(word.as_str().trim_matches('`')));
    let word = fitting.min_by_key(|word| !word.as_str().starts_with('`'))?;
    Some(word.as_str().to_owned())
}

/// The key under which the prompt shows a box or a point, and its value.
pub fn location<'a>(prompt: &'a str, at: &WrittenPoint) -> Option<(&'a str, Value)> {
    let shown = pattern!(r#"\b(bbox(?:_2d)?|box_2d|point(?:_2d)?)"?\??:\s*\["#).captures(prompt)?;
    let key = shown.get(1)?.as_str();
    let place = if key.contains("box") {
        &at.corners
    } else {
        &at.pair
    };
    Some((key, place.clone()))
}

pub fn whole_prompt(request: &Request) -> String {
    format!("{}{}", request.instructions, request.texts.join("\n"))
}
