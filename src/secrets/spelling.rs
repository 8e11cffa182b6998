//! Finds a secret in text that may have escaped some of its letters, for JSON or for a URL.

use optotype_base::pattern;

/// Stands in for a known secret. Unlike stars, it is nobody's own text.
pub const REDACTED: &str = "[redacted]";

/// What a backslash grows to in JSON that is quoted three deep.
const MOST_BACKSLASHES: usize = 7;

pub fn without_any_spelling(text: &str, secret: &str) -> String {
    replace_spellings(text, secret, REDACTED, |_, _| true)
}

/// Where it is a word of its own, and the text before it is `wanted`. `x` is not in `x-api-key`.
pub fn without_word(text: &str, secret: &str, wanted: impl Fn(&str) -> bool) -> String {
    let ends_in_a_word = pattern!(r"[A-Za-z0-9][-_]?$");
    let ends_in_an_escape = pattern!(r"(?i)(?:%(?:25)?[0-9a-f]{2}|\\[nrt]|\\u[0-9a-f]{4})$");
    let starts_in_a_word = pattern!(r"^[-_]?[A-Za-z0-9]");
    replace_spellings(text, secret, REDACTED, |before, after| {
        let may_start = !ends_in_a_word.is_match(before) || ends_in_an_escape.is_match(before);
        may_start && !starts_in_a_word.is_match(after) && wanted(before)
    })
}

/// `counts` is given the text before and after each find, and says whether that one counts.
pub fn replace_spellings(
    text: &str,
    secret: &str,
    replacement: &str,
    counts: impl Fn(&str, &str) -> bool,
) -> String {
    let Some(first) = secret.chars().next() else {
        return text.to_owned();
    };
    if !text.contains(secret) && !text.contains('\\') && !text.contains('%') {
        return text.to_owned();
    }
    let mut shown = String::new();
    let mut done = 0;
    for (start, _) in text.match_indices([first, '\\', '%']) {
        if start >= done
            && let Some(rest) = after_secret(&text[start..], secret)
            && counts(&text[..start], rest)
        {
            shown.push_str(&text[done..start]);
            shown.push_str(replacement);
            done = text.len() - rest.len();
        }
    }
    shown + &text[done..]
}

/// What follows the secret, if the text starts with it.
fn after_secret<'a>(text: &'a str, secret: &str) -> Option<&'a str> {
    let as_written = text.strip_prefix(secret);
    as_written.or_else(|| secret.chars().try_fold(text, after_letter))
}

fn after_letter(text: &str, letter: char) -> Option<&str> {
    after_json_escape(text, letter)
        .or_else(|| after_percent_escape(text, letter))
        .or_else(|| text.strip_prefix(letter))
}

fn after_json_escape(text: &str, letter: char) -> Option<&str> {
    if letter == '\\' {
        return text.strip_prefix(r"\\");
    }
    if matches!(letter, '/' | '"')
        && let Some(rest) = after_backslashes(text)?.strip_prefix(letter)
    {
        return Some(rest);
    }
    let mut rest = text;
    for &mut unit in letter.encode_utf16(&mut [0; 2]) {
        rest = after_hex(after_backslashes(rest)?.strip_prefix('u')?, 4, unit)?;
    }
    Some(rest)
}

fn after_backslashes(text: &str) -> Option<&str> {
    let start = text.bytes().take(MOST_BACKSLASHES);
    let count = start.take_while(|&byte| byte == b'\\').count();
    (count > 0).then(|| &text[count..])
}

fn after_percent_escape(text: &str, letter: char) -> Option<&str> {
    let mut rest = text;
    for byte in letter.encode_utf8(&mut [0; 4]).bytes() {
        let digits = rest.strip_prefix('%')?;
        let encoded_twice = || after_hex(digits.strip_prefix("25")?, 2, byte.into());
        rest = after_hex(digits, 2, byte.into()).or_else(encoded_twice)?;
    }
    Some(rest)
}

fn after_hex(text: &str, length: usize, number: u16) -> Option<&str> {
    let (digits, rest) = text.split_at_checked(length)?;
    (u16::from_str_radix(digits, 16) == Ok(number)).then_some(rest)
}
