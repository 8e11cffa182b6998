//! Keeps keys out of what is stored or shown.
//!
//! Hiding too little leaks a key. Hiding too much lets a setting change unseen after it was
//! registered. So a value is judged by its label, and by its own look where that leaves a doubt.

use optotype_base::pattern;

/// Stands in for a secret.
pub const MASK: &str = "***";

/// How the labels that may name a secret end.
const LABEL_END: &str = "(?:key|token|secret|password|passcode|authorization)";

/// These name a secret, whatever comes before them.
const SECRET_NOUNS: &[&str] = &[
    "authorization",
    "credential",
    "passcode",
    "passphrase",
    "passwd",
    "password",
    "secret",
];

/// Before `key`, these make it a credential.
const SECRET_KINDS: &[&str] = &[
    "access",
    "account",
    "admin",
    "anthropic",
    "api",
    "app",
    "auth",
    "aws",
    "azure",
    "client",
    "encryption",
    "gemini",
    "google",
    "licence",
    "license",
    "master",
    "openai",
    "openrouter",
    "pass",
    "private",
    "secret",
    "service",
    "session",
    "signing",
    "ssh",
    "subscription",
];

/// Before `key`, these make it an ordinary setting or, as in `monkey`, another word.
const ORDINARY_KEYS: &[&str] = &[
    "cache",
    "don",
    "foreign",
    "group",
    "hoc",
    "hot",
    "index",
    "join",
    "lookup",
    "modifier",
    "mon",
    "order",
    "partition",
    "press",
    "shortcut",
    "sort",
    "tur",
];

/// Before `token`, these make it a piece of a model's text.
const ORDINARY_TOKENS: &[&str] = &[
    "bos",
    "completion",
    "eos",
    "image",
    "input",
    "max",
    "min",
    "new",
    "num",
    "output",
    "pad",
    "per",
    "stop",
    "unk",
];

/// Words that only begin like `key` or `token`.
const LOOKALIKES: &[&str] = &[
    "keyboard",
    "keychain",
    "keymap",
    "keyring",
    "keyword",
    "tokenizer",
];

/// A variable whose name ends in one of these says where a key is kept, and is not the key.
const PLACES: &[&str] = &["dir", "file", "path"];

/// A shorter value would be found by chance in other text.
const SHORTEST_KEY: usize = 8;
const LONGEST_ORDINARY_VALUE: usize = 15;

/// What a label says of its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Secrecy {
    Ordinary,
    Doubtful,
    Secret,
}

impl Secrecy {
    /// Of a label that ends with these words.
    fn of_ending(words: &[String]) -> Self {
        let Some((last, earlier)) = words.split_last() else {
            return Self::Ordinary;
        };
        let noun = last.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let noun = noun.strip_suffix('s').unwrap_or(noun);
        if SECRET_NOUNS.iter().any(|secret| noun.ends_with(secret)) {
            return Self::Secret;
        }
        if let Some(kind) = kind_before("token", noun, earlier) {
            if ORDINARY_TOKENS.contains(&kind) {
                return Self::Ordinary;
            }
            return Self::Secret;
        }
        if let Some(kind) = kind_before("key", noun, earlier) {
            return Self::of_key(kind);
        }
        let is_lookalike = LOOKALIKES.iter().any(|word| noun.contains(word));
        if !is_lookalike && pattern!(LABEL_END).is_match(last) {
            return Self::Doubtful;
        }
        Self::Ordinary
    }

    fn of_key(kind: &str) -> Self {
        if kind.is_empty() || SECRET_KINDS.iter().any(|secret| kind.ends_with(secret)) {
            Self::Secret
        } else if ORDINARY_KEYS.contains(&kind) {
            Self::Ordinary
        } else {
            Self::Doubtful
        }
    }

    /// Of a variable, whose name may go on after the telling word, as `API_KEY_STAGING` does.
    fn of_variable(name: &str) -> Self {
        let words = words_of(name);
        if words.last().is_some_and(|last| PLACES.contains(&&**last)) {
            return Self::Ordinary;
        }
        let mut secrecy = Self::of_ending(&words);
        for end in 1..words.len() {
            let so_far = match &words[..end] {
                // As in `KEY_DELAY` and `TOKEN_LIMIT`.
                [first] if first == "key" || first == "token" => Self::Doubtful,
                start => Self::of_ending(start),
            };
            secrecy = secrecy.max(so_far);
        }
        secrecy
    }

    fn hides(self, value: &str) -> bool {
        // `{text}` and `${API_KEY}` are filled in later.
        if pattern!(r"^(?:\{[a-z_]+\}|\$\{[A-Z][A-Z0-9_]*\})$").is_match(value) {
            return false;
        }
        match self {
            Self::Secret => true,
            Self::Doubtful => is_vendors_key(value) || !reads_as_a_setting(value),
            Self::Ordinary => is_vendors_key(value),
        }
    }
}

/// In lower case, whether it is written `api-key`, `API_KEY` or `apiKey`.
fn words_of(label: &str) -> Vec<String> {
    let spaced = pattern!("([a-z0-9])([A-Z])").replace_all(label, "$1 $2");
    let words = pattern!(r"[^\W_]+").find_iter(&spaced);
    words.map(|word| word.as_str().to_lowercase()).collect()
}

/// What kind of `noun` a label names: `api` for both `apikey` and `api-key`, and empty for `key`.
fn kind_before<'a>(noun: &str, last: &'a str, earlier: &'a [String]) -> Option<&'a str> {
    match last.strip_suffix(noun)? {
        "" => Some(earlier.last().map_or("", String::as_str)),
        joined => Some(joined),
    }
}

fn is_vendors_key(value: &str) -> bool {
    pattern!(r"^(?:sk-|[sr]k_|hf_|gh[opsu]_|github_pat_|xox[a-z]-|AIza|AKIA)[\w-]{8,}$")
        .is_match(value)
}

/// Whether it is too short for a key, or is a few words such as `created_at` or `ArrowDown`.
fn reads_as_a_setting(value: &str) -> bool {
    if value.len() < SHORTEST_KEY {
        return true;
    }
    let word = pattern!(r"^(?:[A-Za-z][a-z]{0,10}(?:[A-Z][a-z]{2,10})*\d?|\d{1,2})$");
    let mut parts = value.split(['-', '_', '.', '+', ',', ' ']);
    value.len() <= LONGEST_ORDINARY_VALUE && parts.all(|part| word.is_match(part))
}

/// Whether an environment variable holds a secret.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    Secrecy::of_variable(name).hides(value)
}

/// Whether a tool's argument is a secret. One named `key` is most often a key of the keyboard.
pub fn is_secret_argument(name: &str, value: &str) -> bool {
    if name.eq_ignore_ascii_case("key") {
        return Secrecy::Doubtful.hides(value);
    }
    is_secret_variable(name, value)
}

fn is_secret_after(flag: &str, word: &str) -> bool {
    let may_take_secret = pattern!(format!(r"(?i)^-[\w-]*{LABEL_END}$")).is_match(flag);
    let is_next_flag = pattern!(r"^--[a-z]+(?:-[a-z]+)*(?:=|$)").is_match(word);
    may_take_secret && !is_next_flag && Secrecy::of_ending(&words_of(flag)).hides(word)
}

/// One word of a command as it is stored. The word `before` it may be a flag that takes a secret.
pub fn word_without_secrets(before: &str, word: &str) -> String {
    if is_secret_after(before, word) {
        MASK.into()
    } else {
        without_secrets(word)
    }
}

/// Hides the keys in our environment, values that are labelled as keys, and passwords in addresses.
pub fn without_secrets(text: &str) -> String {
    let text = without_labelled_secrets(&without_our_keys(text));
    pattern!(r"://[^/\s@]+@")
        .replace_all(&text, format!("://{MASK}@"))
        .into()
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

fn without_labelled_secrets(text: &str) -> String {
    let labelled = pattern!(format!(
        r#"(?i)([\w.-]*{LABEL_END})["']?\s*[=:]\s*["']?(?:bearer )?([^\s"'&,]+)"#
    ));
    let mut shown = String::new();
    let mut rest = text;
    while let Some(found) = labelled.captures(rest) {
        let value = found.get(2).expect("the group is not optional");
        shown.push_str(&rest[..value.start()]);
        if Secrecy::of_ending(&words_of(&found[1])).hides(value.as_str()) {
            shown.push_str(MASK);
            rest = &rest[value.end()..];
        } else {
            // It may hold a secret of its own, as in `sort_key=name;token=abc`.
            rest = &rest[value.start()..];
        }
    }
    shown + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    const CREDENTIALS: [&str; 5] = [
        "9f8e7d6c5b4a39281706",
        "sk-live-abcdef",
        "QmFzZTY0K2tleQ==",
        "ABCD-1234-EFGH",
        "xkQzPwLmRtYv",
    ];

    #[track_caller]
    fn assert_stored_as(flag: &str, value: &str, stored: &str) {
        assert_eq!(word_without_secrets(flag, value), stored, "{flag}");
        let joined = without_secrets(&format!("{flag}={value}"));
        assert_eq!(joined, format!("{flag}={stored}"));
    }

    #[test]
    fn a_setting_whose_name_ends_like_a_keys_is_kept() {
        for flag in [
            "--sort-key",
            "--sortKey",
            "--hotkey",
            "--monkey",
            "--foo-key",
        ] {
            assert_stored_as(flag, "name", "name");
            assert_stored_as(flag, "created_at", "created_at");
        }
        assert_stored_as("--cache-key", "9f8e7d6c5b4a", "9f8e7d6c5b4a");
        assert_stored_as("--max-token", "5", "5");
        assert_eq!(without_secrets("?sort_key=name"), "?sort_key=name");
    }

    #[test]
    fn a_key_is_hidden_however_plain_it_looks() {
        for flag in [
            "--api-key",
            "--apiKey",
            "--APIKey",
            "--apikey",
            "--key",
            "-key",
            "--token",
            "--foo-token",
            "--password",
            "--client-secret",
            "--access-key",
            "--license-key",
            "--openai-key",
        ] {
            assert_stored_as(flag, "name", MASK);
        }
        assert_eq!(without_secrets("  passcode: '123456'"), "  passcode: '***'");
    }

    #[test]
    fn an_unknown_kind_of_key_is_hidden_if_it_looks_like_a_credential() {
        for value in CREDENTIALS {
            assert_stored_as("--foo-key", value, MASK);
        }
    }

    #[test]
    fn a_key_is_found_within_a_setting() {
        let shown = without_secrets("sort_key=name;token=abc");
        assert_eq!(shown, "sort_key=name;token=***");
    }

    #[test]
    fn a_reference_to_a_key_and_the_flag_after_a_switch_are_kept() {
        assert_stored_as("--api-key", "${API_KEY}", "${API_KEY}");
        assert_eq!(word_without_secrets("--no-token", "--fast"), "--fast");
    }

    #[test]
    fn a_variable_is_judged_by_the_words_of_its_name() {
        for name in ["API_KEY", "API_KEY_2", "API_KEYS", "PGPASSWORD", "HF_TOKEN"] {
            assert!(is_secret_variable(name, "ordinary"), "{name}");
        }
        for name in [
            "KEYBOARD_LAYOUT",
            "SORT_KEY",
            "TOKENIZERS_PARALLELISM",
            "SSH_KEY_PATH",
        ] {
            assert!(!is_secret_variable(name, "us-intl-altgr-dead"), "{name}");
        }
        for name in ["FOO_KEY", "KEY_OF_FOO", "FOOKEYPROD"] {
            assert!(is_secret_variable(name, CREDENTIALS[0]), "{name}");
            assert!(!is_secret_variable(name, "ordinary"), "{name}");
        }
    }
}
