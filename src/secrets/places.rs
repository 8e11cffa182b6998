//! Where a secret stands in a command's word or in an address, going by its look.

use std::ops::Range;

use optotype_base::pattern;
use percent_encoding::percent_decode_str;
use regex::Regex;

use super::labels::{
    LABEL_END, is_placeholder, is_secret_after, is_secret_under, is_too_plain_for_a_login,
};

/// A range of a text's bytes.
pub type Place = Range<usize>;

/// Headers that carry a credential, besides those that are named like a key.
const HEADERS: &str = "authorization|authentication|cookie|-auth|-credentials?|-signature";
/// The same for the parameters of an address, in lower case and with no punctuation.
const PARAMETERS: &str = "auth|bearer|hmac|jwt|otp|pass|passwd|pw|pwd|sig|totp|saml(?:art|response)\
    |.*(?:assertion|session|sessid|sessionid|signature)\
    |(?:access|auth|authorization|device|login|magic|oob|sso|verification)(?:code|hash|ticket)";
/// These carry a login on some sites, and an ordinary setting on others.
const DOUBTFUL_PARAMETERS: &str =
    "code|connectsid|cookie|invite|login|magic|magiclink|nonce|pin|sess|sid|sso|ticket|tkn|tok";
/// As curl has them. `-u` may end a run of switches, as in `-su`.
const LOGIN_FLAG: &str = "-[a-zA-Z]{0,5}[uU]|--(?:proxy-)?user";

/// The word `before` it may be a flag that takes a secret.
pub fn in_word(before: &str, word: &str) -> Vec<Place> {
    if is_secret_after(before, word) || is_credential_after(before, word) {
        let whole = 0..word.len();
        return vec![whole];
    }
    let mut places = in_text(word);
    if pattern!(format!("^(?:{LOGIN_FLAG})$")).is_match(before) {
        places.extend(password_in(word, 0..word.len()));
    }
    places
}

fn is_credential_after(flag: &str, word: &str) -> bool {
    match flag {
        // With no `=`, it names a file of cookies.
        "-b" | "--cookie" => word.contains('='),
        "--auth" | "--bearer" | "--oauth2-bearer" => {
            !word.starts_with('-') && !is_placeholder(word)
        }
        _ => false,
    }
}

/// The text may be a whole script, as after `sh -c`. Places may overlap.
pub fn in_text(text: &str) -> Vec<Place> {
    let header = pattern!(format!(
        r#"(?i-u:{HEADERS})["']?\s*:\s*["']?(?i-u:bearer +)?([^"'\r\n]+)"#
    ));
    let cookie = pattern!(r#"(?:^|\s)(?:--cookie[= ]|-b )["']?([^\s"'=]+=[^"'\s]+)"#);
    let login = pattern!(format!(
        r#"(?:^|\s)(?:(?:{LOGIN_FLAG})[ =]+|-u)["']?([^\s"']+)"#
    ));
    let mut places = labelled(text);
    places.extend(in_addresses(text));
    places.extend(values_of(header, text));
    places.extend(values_of(cookie, text));
    for login in values_of(login, text) {
        places.extend(password_in(text, login));
    }
    places
}

/// The logins and the tokens of the addresses in a text.
pub fn in_addresses(text: &str) -> Vec<Place> {
    if !text.contains('/') {
        return Vec::new();
    }
    let mut places = values_of(pattern!(r"://([^/\s?#]+)@"), text);
    let in_query = pattern!(r#"[?&#]([\w.%\[\]-]+)=([^\s"'&#`)]+)"#);
    // As in Java's `/orders;jsessionid=...`.
    let in_path = pattern!(r#";([\w.-]+)=([^\s"'&#`);/?]+)"#);
    // A page's address may be given with no scheme.
    for address in pattern!(r"(?:://|\blocalhost/|\w:[0-9]+/)\S+").find_iter(text) {
        let parameters = [in_query, in_path].map(|form| form.captures_iter(address.as_str()));
        for found in parameters.into_iter().flatten() {
            let value = found.get(2).expect("the group is not optional");
            if is_secret_parameter(&found[1], value.as_str()) {
                places.push(address.start() + value.start()..address.start() + value.end());
            }
        }
    }
    places
}

fn is_secret_parameter(name: &str, value: &str) -> bool {
    let name = percent_decode_str(name).decode_utf8_lossy();
    let letters = name
        .to_lowercase()
        .replace(|letter: char| !letter.is_alphanumeric(), "");
    let name_tells = pattern!(format!("^(?:{PARAMETERS})$")).is_match(&letters);
    let is_doubtful = pattern!(format!("^(?:{DOUBTFUL_PARAMETERS})$")).is_match(&letters);
    let is_jwt = pattern!(r"^eyJ[\w-]+\.[\w-]+\.").is_match(value);
    let is_login = name_tells || is_jwt || (is_doubtful && !is_too_plain_for_a_login(value));
    is_secret_under(&name, value) || (is_login && !is_placeholder(value))
}

/// The first group of each match, unless it is to be filled in later.
fn values_of(pattern: &Regex, text: &str) -> Vec<Place> {
    let values = pattern.captures_iter(text).filter_map(|found| found.get(1));
    let values = values.filter(|value| !is_placeholder(value.as_str()));
    values.map(|value| value.range()).collect()
}

/// The password, if what stands at `login` is `name:password`.
fn password_in(text: &str, login: Place) -> Option<Place> {
    let written = &text[login.clone()];
    let (name, password) = written.split_once(':')?;
    // An address, a Windows path, or the numbers of a user and a group.
    let is_other = pattern!(r"^(?:[a-z]+://|[A-Za-z]:[\\/]|[0-9]+:[0-9]+$)").is_match(written);
    if is_other || password.is_empty() || is_placeholder(password) {
        return None;
    }
    Some(login.start + name.len() + 1..login.end)
}

fn labelled(text: &str) -> Vec<Place> {
    let labelled = pattern!(format!(
        r#"(?i)([\w.-]*{LABEL_END})["']?\s*[=:]\s*["']?(?:bearer )?([^\s"'&,]+)"#
    ));
    let mut places = Vec::new();
    let mut start = 0;
    while let Some(found) = labelled.captures_at(text, start) {
        let value = found.get(2).expect("the group is not optional");
        if is_secret_under(&found[1], value.as_str()) {
            places.push(value.range());
            start = value.end();
        } else {
            // It may hold a secret of its own, as in `sort_key=name;token=abc`.
            start = value.start();
        }
    }
    places
}

/// With one mask for each run of places that overlap.
pub fn masked(text: &str, mut places: Vec<Place>, mask: &str) -> String {
    places.sort_by_key(|place| place.start);
    let mut shown = String::new();
    let mut done = 0;
    for place in places {
        if place.start >= done {
            shown.push_str(&text[done..place.start]);
            shown.push_str(mask);
        }
        done = done.max(place.end);
    }
    shown + &text[done..]
}
