//! Keeps keys out of what is stored or shown.
//!
//! Secrets are found by their look only in the user's own settings: commands, addresses and the
//! environment. Once found they are known, and are hidden wherever they turn up. Other text, such
//! as a reply or a page, is never judged by its look, since scores are computed from it.
//!
//! A secret such as `x` or `EMPTY` may also be ordinary text. It is hidden in errors, where servers
//! quote keys back, and in a reply only where it is plainly the key.

mod known;
mod labels;
mod outgoing;
mod places;
mod sent;
mod settings;
mod spelling;

pub use self::known::{remember, remember_addresses_in, remember_command};
pub use self::labels::{is_secret_argument, is_secret_variable};
pub use self::outgoing::{
    change_strings, redact, redact_error, redact_json, redact_message, redacted_setup,
    without_secrets,
};
pub use self::sent::SentSecrets;
pub use self::settings::{MASK, text_without_secrets, word_without_secrets};
pub use self::spelling::REDACTED;

#[cfg(test)]
mod tests;
