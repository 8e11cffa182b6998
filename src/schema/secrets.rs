//! Keeps keys out of what is stored or shown.

use optotype_base::pattern;

pub(super) const SECRET: &str = r"(?:key|token|secret|password|passcode|authorization)";

/// Hides the keys in our environment, values that are labelled as keys, and passwords in addresses.
pub fn without_secrets(text: &str) -> String {
    let keys = std::env::vars_os().filter(|(name, value)| {
        value.len() >= 8 && pattern!(format!("(?i){SECRET}")).is_match(&name.to_string_lossy())
    });
    let text = keys.fold(text.to_owned(), |text, (_, key)| {
        text.replace(&*key.to_string_lossy(), "***")
    });
    let labelled = pattern!(format!(
        r#"(?i)({SECRET}["']?\s*[=:]\s*["']?(?:bearer )?)[^\s"'&,]+"#
    ));
    pattern!(r"://[^/\s@]+@")
        .replace_all(&labelled.replace_all(&text, "${1}***"), "://***@")
        .into()
}
