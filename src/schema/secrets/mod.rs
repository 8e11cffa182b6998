//! Keeps keys out of what is stored or shown.
//!
//! Secrets are found by their look only in the user's own settings: commands, addresses and the
//! environment. Once found they are known, and are hidden wherever they turn up. Other text, such
//! as a reply or a page, is never judged by its look, since scores are computed from it.

mod known;
mod labels;
mod outgoing;
mod places;
mod settings;
mod spelling;

pub use known::{is_distinctive, remember, remember_addresses_in, remember_command};
pub use labels::{SHORTEST_KEY, is_secret_argument, is_secret_variable};
pub use outgoing::{change_strings, redact, redact_json, redact_message, redacted_setup};
pub use settings::{MASK, without_secrets, word_without_secrets};
pub use spelling::{REDACTED, without_any_spelling};

#[cfg(test)]
mod tests;
