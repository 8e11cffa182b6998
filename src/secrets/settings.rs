//! A command or a mapping as it is stored and shown.

use super::labels::{SHORTEST_KEY, is_secret_variable};
use super::places;

/// Stands in for a secret in a command or a mapping.
pub const MASK: &str = "***";

/// One word of a command as it is stored. The word `before` it may be a flag that takes a secret.
pub fn word_without_secrets(before: &str, word: &str) -> String {
    let word = without_our_keys(word);
    places::masked(&word, places::in_word(before, &word), MASK)
}

/// Hides the keys in our environment, values that are labelled as keys, and passwords in addresses.
pub fn text_without_secrets(text: &str) -> String {
    word_without_secrets("", text)
}

fn without_our_keys(text: &str) -> String {
    let mut text = text.to_owned();
    for (name, value) in std::env::vars_os() {
        let value = value.to_string_lossy();
        if value.len() >= SHORTEST_KEY
            && text.contains(&*value)
            && is_secret_variable(&name.to_string_lossy(), &value)
        {
            text = text.replace(&*value, MASK);
        }
    }
    text
}
