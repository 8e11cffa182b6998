//! A model's text, turned into strings, points and actions.

pub mod action;
pub mod points;
pub mod strings;

/// Replies are read up to this length, which no honest answer nears.
const MOST_BYTES: usize = 64 * 1024;

/// The reply without the reasoning that some servers leave in it.
pub fn without_thinking(reply: &str) -> &str {
    let after = ["</think>", "</thinking>"]
        .iter()
        .fold(reply, |text, end| text.rsplit(end).next().unwrap_or(text));
    let answer = ["<think>", "<thinking>"].iter().fold(after, |text, start| {
        text.split(start).next().unwrap_or(text)
    });
    &answer[..answer.floor_char_boundary(MOST_BYTES)]
}
