//! The last step before anything is stored or printed.

use serde_json::Value;

use super::known::{remember_addresses_in, without_known_secrets, without_plain_secrets};
use super::places;
use super::settings::{MASK, text_without_secrets};
use super::spelling::REDACTED;

/// The keys under which a setup holds an address.
const ADDRESS_KEYS: [&str; 2] = ["url", "open"];

/// Hides every known secret, and changes nothing else.
pub fn redact(text: &str) -> String {
    without_known_secrets(text)
}

/// Hides every known secret in every string.
pub fn redact_json(json: &mut Value) {
    change_strings(json, &redact);
}

/// For an error from elsewhere, which is never scored. Known secrets go, however short they are.
/// Call it before the text is cut short, since half a key cannot be found.
pub fn redact_error(text: &str) -> String {
    without_plain_secrets(&redact(text))
}

/// The same for what the user's own program says, which may hold keys that we were never given.
pub fn without_secrets(text: &str) -> String {
    redact_error(&text_without_secrets(text))
}

/// For an error or a warning, which may quote an address that nothing has yet accepted.
pub fn redact_message(text: &str) -> String {
    let text = redact(text);
    let mut places = places::in_addresses(&text);
    places.retain(|place| {
        let secret = &text[place.clone()];
        !secret.starts_with(MASK) && !secret.starts_with(REDACTED)
    });
    places::masked(&text, places, REDACTED)
}

/// A run's setup or a frozen plan, as it is stored. The secrets in its addresses become known.
pub fn redacted_setup(setup: &Value) -> Value {
    remember_addresses_of(setup);
    let mut setup = setup.clone();
    redact_json(&mut setup);
    setup
}

fn remember_addresses_of(setup: &Value) {
    match setup {
        Value::Array(items) => items.iter().for_each(remember_addresses_of),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field.as_str() {
                    Some(text) if ADDRESS_KEYS.contains(&key.as_str()) => {
                        remember_addresses_in(text);
                    }
                    _ => remember_addresses_of(field),
                }
            }
        }
        _ => {}
    }
}

/// The names of fields are changed too.
pub fn change_strings(json: &mut Value, change: &impl Fn(&str) -> String) {
    match json {
        Value::String(text) => *text = change(text),
        Value::Array(items) => {
            for item in items {
                change_strings(item, change);
            }
        }
        Value::Object(fields) => {
            for (name, mut field) in std::mem::take(fields) {
                change_strings(&mut field, change);
                fields.insert(change(&name), field);
            }
        }
        _ => {}
    }
}
