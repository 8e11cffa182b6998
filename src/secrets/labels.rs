//! Judges whether a labelled value is a secret.
//!
//! Hiding too little leaks a key. Hiding too much lets a setting change unseen after it was
//! registered. So a value is judged by its label, and by its own look where that leaves a doubt.

use optotype_base::pattern;

/// How the labels that may name a secret end.
pub const LABEL_END: &str = "(?:key|token|secret|password|passcode|authorization)";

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
pub const SHORTEST_KEY: usize = 8;
/// The length of a one-time code.
const SHORTEST_CODE: usize = 6;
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
        if is_placeholder(value) {
            return false;
        }
        match self {
            Self::Secret => true,
            Self::Doubtful => is_vendors_key(value) || !reads_as_a_setting(value),
            Self::Ordinary => is_vendors_key(value),
        }
    }
}

/// `{text}` and `${API_KEY}` are filled in later.
pub fn is_placeholder(value: &str) -> bool {
    pattern!(r"^(?:\{[a-z_]+\}|\$\{[A-Z][A-Z0-9_]*\})$").is_match(value)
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

/// Whether it is a short number or a few words, as in `?code=404` and `?ticket=open`.
pub fn is_too_plain_for_a_login(value: &str) -> bool {
    value.len() < SHORTEST_CODE || is_a_few_words(value)
}

/// Whether it is too short for a key, or is a few words such as `created_at` or `ArrowDown`.
fn reads_as_a_setting(value: &str) -> bool {
    value.len() < SHORTEST_KEY || is_a_few_words(value)
}

fn is_a_few_words(value: &str) -> bool {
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

pub fn is_secret_after(flag: &str, word: &str) -> bool {
    let may_take_secret = pattern!(format!(r"(?i)^-[\w-]*{LABEL_END}$")).is_match(flag);
    let is_next_flag = pattern!(r"^--[a-z]+(?:-[a-z]+)*(?:=|$)").is_match(word);
    may_take_secret && !is_next_flag && Secrecy::of_ending(&words_of(flag)).hides(word)
}

/// Whether the value in `label=value` or `label: value` is a secret.
pub fn is_secret_under(label: &str, value: &str) -> bool {
    Secrecy::of_ending(&words_of(label)).hides(value)
}
