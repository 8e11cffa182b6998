//! Grades an answer, and the page that it left.

use optotype_base::error::Result;
use optotype_base::files::composed;
use serde_json::Value;

use super::address::url_contains;
use super::commands::TaskCommands;
use super::definition::{Check, Checked};
use super::text::{as_seen, folded, has_whole_words};
use crate::device::pages::SITE_HOST;
use crate::device::{Device, Evaluated};

/// How much of an answer `answer_contains` reads.
const ANSWER_CHARACTERS: usize = 400;
/// Without any half of a surrogate pair, which cannot be sent as text.
const PAGE_TEXT: &str = r"document.body.innerText.replace(/\p{Cs}/gu, '')";

pub fn run_checks(
    checks: &[Check],
    commands: &TaskCommands<'_>,
    device: &mut dyn Device,
    answer: &str,
) -> Result<Vec<Checked>> {
    let real_host = device.pages().address.to_string();
    judged(checks, commands, answer, &real_host, &mut |script| {
        device.evaluate(script)
    })
}

/// `evaluate` is called once for each check that reads the page, in order.
pub fn judged(
    checks: &[Check],
    commands: &TaskCommands<'_>,
    answer: &str,
    real_host: &str,
    evaluate: &mut dyn FnMut(&str) -> Evaluated,
) -> Result<Vec<Checked>> {
    let mut results = Vec::new();
    for check in checks {
        if let Check::Command(line) = check {
            results.push(commands.check(line, answer)?);
            continue;
        }
        let read = match script_of(check) {
            Some(script) => evaluate(script)?,
            None => Ok(Value::Null),
        };
        let outcome = read.map(|value| holds(check, answer, &value, real_host));
        results.push(Checked {
            check: check.clone(),
            passed: outcome == Ok(true),
            error: outcome.err(),
        });
    }
    Ok(results)
}

/// What it reads from the page, if anything.
pub fn script_of(check: &Check) -> Option<&str> {
    match check {
        Check::AnswerContains(_)
        | Check::AnswerWord(_)
        | Check::AnswerEquals(_)
        | Check::Command(_) => None,
        Check::UrlContains(_) => Some("location.href"),
        Check::PageContains(_) => Some(PAGE_TEXT),
        Check::Script(script) => Some(script),
    }
}

/// `read` is the value of the check's script.
fn holds(check: &Check, answer: &str, read: &Value, real_host: &str) -> bool {
    let read_text = read.as_str().unwrap_or_default();
    match check {
        Check::AnswerContains(text) => opening_contains(answer, text),
        Check::AnswerWord(words) => has_whole_words(answer, words),
        Check::AnswerEquals(text) => bare(answer) == bare(text),
        // A browser that is not ours is shown the site at its real address.
        Check::UrlContains(text) => {
            url_contains(read_text, text)
                || url_contains(&read_text.replace(real_host, SITE_HOST), text)
        }
        Check::PageContains(text) => as_seen(read_text).contains(&as_seen(text)),
        Check::Script(_) => *read == true,
        Check::Command(_) => false,
    }
}

fn opening_contains(answer: &str, text: &str) -> bool {
    let opening: String = composed(answer).chars().take(ANSWER_CHARACTERS).collect();
    folded(&opening).contains(folded(text).trim())
}

fn bare(text: &str) -> String {
    let full_stops = ['.', '。', '．', '।'];
    folded(text).trim().trim_end_matches(full_stops).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_are_compared_across_letter_case_and_kinds_of_space() {
        assert_eq!(bare("GROSSE\u{a0}STRASSE."), bare("große Straße"));
        assert_eq!(bare("東京。"), bare("東京"));
        assert_ne!(bare("12.5"), bare("125"));
        assert!(opening_contains("To İZMİR,\u{a0}then", "izmir, then"));
        assert!(!opening_contains(&format!("{}x", " ".repeat(400)), "x"));
    }
}
