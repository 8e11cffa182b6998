//! The secrets that this process has been given.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::{LazyLock, PoisonError, RwLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use optotype_base::pattern;
use percent_encoding::percent_decode_str;

use super::labels::{SHORTEST_KEY, is_placeholder, is_secret_variable};
use super::places;
use super::settings::MASK;
use super::spelling::{REDACTED, replace_spellings, without_any_spelling, without_word};

const LONGEST_WORD: usize = 15;

static KNOWN: LazyLock<RwLock<Known>> = LazyLock::new(|| RwLock::new(Known::at_start()));

#[derive(Default)]
struct Known {
    /// Hidden wherever they occur. The longest is first, since it may hold another.
    secrets: Vec<String>,
    /// Those that may also be ordinary text, so are hidden only in errors. In the same order.
    plain: Vec<String>,
    in_addresses: Vec<InAddress>,
}

/// A secret of any length, which is told from other text by what stood around it.
#[derive(PartialEq)]
struct InAddress {
    /// Such as `://name:password@` or `?token=abc`.
    phrase: String,
    shown: String,
}

impl Known {
    fn at_start() -> Self {
        let mut known = Self::default();
        for (name, value) in std::env::vars_os() {
            known.add_variable(&name.to_string_lossy(), value.to_string_lossy().trim());
        }
        for argument in std::env::args_os() {
            known.add_addresses_in(&argument.to_string_lossy());
        }
        known
    }

    fn add_variable(&mut self, name: &str, value: &str) {
        // A plain value under another name may be a switch, as in `USE_TOKEN=1`.
        let is_surely_a_key = || pattern!("(?:API_?KEY|AUTH_TOKEN|PASSWORD)$").is_match(name);
        // An address or a file's path may say where a key is, and is not the key.
        if value.contains("://") {
            self.add_addresses_in(value);
        } else if (is_distinctive(value) || is_surely_a_key())
            && !is_a_file(value)
            && is_secret_variable(name, value)
        {
            self.add(value);
        }
    }

    fn add(&mut self, secret: &str) {
        if is_distinctive(secret) {
            insert_by_length(&mut self.secrets, secret);
        } else {
            self.add_plain(secret);
        }
    }

    fn add_plain(&mut self, secret: &str) {
        if !secret.is_empty() && !is_stand_in(secret) && !is_scheme(secret) {
            insert_by_length(&mut self.plain, secret);
        }
    }

    /// `name:password`, which is sent in base64, or a token in the place of the name.
    fn add_login(&mut self, login: &str) {
        if is_stand_in(login) {
            return;
        }
        match login.split_once(':') {
            Some((name, "")) => self.add(name),
            Some((_, password)) => self.add(password),
            None => {}
        }
        self.add(login);
        self.add(BASE64_STANDARD.encode(login).trim_end_matches('='));
    }

    fn add_addresses_in(&mut self, text: &str) {
        for place in places::in_addresses(text) {
            let secret = percent_decode_str(&text[place.clone()]).decode_utf8_lossy();
            if is_stand_in(&secret) {
                continue;
            }
            let lead = &text[..place.start];
            if lead.ends_with("://") {
                self.add_login(&secret);
                self.add_between("://", &secret, "@");
            } else if let Some(name) = lead.rfind(['?', '&', '#', ';']) {
                self.add(&secret);
                self.add_between(&lead[name..], &secret, "");
            }
        }
    }

    fn add_between(&mut self, before: &str, secret: &str, after: &str) {
        let found = InAddress {
            phrase: format!("{before}{secret}{after}"),
            shown: format!("{before}{REDACTED}{after}"),
        };
        if !self.in_addresses.contains(&found) {
            self.in_addresses.push(found);
        }
    }

    fn add_word(&mut self, before: &str, word: &str) {
        self.add_addresses_in(word);
        for place in places::in_word(before, word) {
            let lead = &word[..place.start];
            let secret = &word[place];
            if let Some(lead) = lead.strip_suffix(':') {
                let name = lead.rsplit([' ', '=', '"', '\'']).next().unwrap_or(lead);
                self.add_login(&format!("{name}:{secret}"));
            }
            // A header may hold a scheme and a key, or several cookies.
            for part in secret.split([' ', ';']) {
                self.add(part);
                if let Some((_, value)) = part.split_once('=') {
                    self.add(value);
                }
            }
        }
    }
}

fn insert_by_length(secrets: &mut Vec<String>, secret: &str) {
    if !secrets.iter().any(|known| known == secret) {
        secrets.push(secret.to_owned());
        secrets.sort_by_key(|secret| Reverse(secret.len()));
    }
}

/// What stands before the key in an `Authorization` header.
pub fn is_scheme(word: &str) -> bool {
    pattern!("^(?i:basic|bearer|token)$").is_match(word)
}

fn is_a_file(value: &str) -> bool {
    let path = Path::new(value);
    path.is_absolute() && path.exists()
}

fn is_stand_in(text: &str) -> bool {
    text.contains(MASK) || text.contains(REDACTED) || is_placeholder(text)
}

/// Whether it would not turn up in ordinary text, as a dummy key such as `test` or `password` does.
pub fn is_distinctive(secret: &str) -> bool {
    if secret.len() < SHORTEST_KEY || is_stand_in(secret) {
        return false;
    }
    let bytes = secret.as_bytes();
    let is_word = bytes[0].is_ascii_alphabetic() && bytes[1..].iter().all(u8::is_ascii_lowercase);
    let is_capitals = bytes.iter().all(u8::is_ascii_uppercase);
    let is_number = bytes.iter().all(u8::is_ascii_digit);
    secret.len() > LONGEST_WORD || !(is_word || is_capitals || is_number)
}

fn learn(change: impl FnOnce(&mut Known)) {
    change(&mut KNOWN.write().unwrap_or_else(PoisonError::into_inner));
}

pub fn remember(secret: &str) {
    learn(|known| known.add(secret));
}

/// For what may be a key, and may as well be a setting that has to be stored.
pub fn remember_for_errors(value: &str) {
    learn(|known| known.add_plain(value));
}

/// The text is the user's own.
pub fn remember_addresses_in(text: &str) {
    learn(|known| known.add_addresses_in(text));
}

pub fn remember_command(words: &[String]) {
    let mut before = "";
    for word in words {
        learn(|known| known.add_word(before, word));
        before = word;
    }
}

pub fn without_known_secrets(text: &str) -> String {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    let mut text = text.to_owned();
    for InAddress { phrase, shown } in &known.in_addresses {
        // `?token=abc` is not to be found in `?token=abcd`.
        let may_end =
            |_: &str, rest: &str| phrase.ends_with('@') || !rest.starts_with(char::is_alphanumeric);
        text = replace_spellings(&text, phrase, shown, may_end);
    }
    for secret in &known.secrets {
        text = without_any_spelling(&text, secret);
    }
    text
}

pub fn without_plain_secrets(text: &str) -> String {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    let mut text = text.to_owned();
    for secret in &known.plain {
        text = without_word(&text, secret, |_| true);
    }
    text
}
