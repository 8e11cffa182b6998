//! Hides what was sent to a server in that server's replies, which are scored and acted on.

use optotype_base::pattern;

use super::known::{is_distinctive, is_scheme, remember, remember_for_errors};
use super::spelling::{without_any_spelling, without_word};

#[derive(Default)]
pub struct SentSecrets {
    /// Never there by chance.
    distinctive: Vec<String>,
    plain_keys: Vec<String>,
}

impl SentSecrets {
    pub fn add_key(&mut self, key: &str) {
        remember(key);
        if is_distinctive(key) {
            self.distinctive.push(key.to_owned());
        } else if !is_scheme(key) {
            self.plain_keys.push(key.to_owned());
        }
    }

    /// A header's or a parameter's value whose name does not say that it is a key.
    pub fn add_possible_key(&mut self, value: &str) {
        remember_for_errors(value);
        if is_distinctive(value) {
            self.distinctive.push(value.to_owned());
        }
    }

    pub fn redact_reply(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.distinctive {
            text = without_any_spelling(&text, secret);
        }
        for key in &self.plain_keys {
            let is_the_key = |before: &str| !model_may_write(key) || announces_a_key(before);
            text = without_word(&text, key, is_the_key);
        }
        text
    }
}

/// A few characters, a word or a number.
fn model_may_write(key: &str) -> bool {
    pattern!(r"^(?:.{0,5}|[A-Za-z][a-z]{0,10}|[A-Z]{1,11}|[0-9.]{1,9})$").is_match(key)
}

/// A bare `key` does not, since an agent presses keys.
fn announces_a_key(before: &str) -> bool {
    pattern!(r#"(?i)(?:bearer|authorization|api[-_ ]?key)(?: is)?["' :=]+$"#).is_match(before)
}
