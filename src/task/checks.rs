//! Grades an answer, and the page that it left.

use optotype_base::error::Result;
use optotype_base::files::composed;

use super::address::url_contains;
use super::text::{as_seen, folded, has_whole_words};
use crate::device::Device;
use crate::device::pages::SITE_HOST;
use crate::schema::task::{Check, Checked};

/// How much of an answer `answer_contains` reads.
const ANSWER_CHARACTERS: usize = 400;
/// Without any half of a surrogate pair, which cannot be sent as text.
const PAGE_TEXT: &str = r"document.body.innerText.replace(/\p{Cs}/gu, '')";

/// The inner error is what a script threw.
type Held = Result<Result<bool, String>>;

pub fn run_checks(checks: &[Check], device: &mut dyn Device, answer: &str) -> Result<Vec<Checked>> {
    let mut results = Vec::new();
    for check in checks {
        let outcome = holds(check, device, answer)?;
        results.push(Checked {
            check: check.clone(),
            passed: outcome == Ok(true),
            error: outcome.err(),
        });
    }
    Ok(results)
}

fn holds(check: &Check, device: &mut dyn Device, answer: &str) -> Held {
    match check {
        Check::AnswerContains(text) => Ok(Ok(opening_contains(answer, text))),
        Check::AnswerWord(words) => Ok(Ok(has_whole_words(answer, words))),
        Check::AnswerEquals(text) => Ok(Ok(bare(answer) == bare(text))),
        Check::UrlContains(text) => address_contains(device, text),
        Check::PageContains(text) => {
            let page = text_of(device, PAGE_TEXT)?;
            Ok(page.map(|page| as_seen(&page).contains(&as_seen(text))))
        }
        Check::Script(script) => Ok(device.evaluate(script)?.map(|value| value == true)),
    }
}

fn address_contains(device: &mut dyn Device, text: &str) -> Held {
    // A browser that is not ours is shown the site at its real address.
    let real_host = device.pages().address.to_string();
    let url = text_of(device, "location.href")?;
    Ok(url.map(|url| {
        url_contains(&url, text) || url_contains(&url.replace(&real_host, SITE_HOST), text)
    }))
}

fn text_of(device: &mut dyn Device, script: &str) -> Result<Result<String, String>> {
    let value = device.evaluate(script)?;
    Ok(value.map(|value| value.as_str().unwrap_or_default().to_owned()))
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
