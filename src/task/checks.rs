//! Grades an answer, and the page that it left.

use optotype_base::error::Result;
use optotype_base::files::composed;
use serde_json::json;

use crate::device::Device;
use crate::schema::task::{Check, Checked};

/// How much of an answer `answer_contains` reads.
const ANSWER_CHARACTERS: usize = 400;

pub fn run_checks(checks: &[Check], device: &mut dyn Device, answer: &str) -> Result<Vec<Checked>> {
    let answer = folded(answer);
    let mut results = Vec::new();
    for check in checks {
        let outcome = holds(check, device, &answer)?;
        results.push(Checked {
            check: check.clone(),
            passed: outcome == Ok(true),
            error: outcome.err(),
        });
    }
    Ok(results)
}

/// The inner error is what a script threw.
fn holds(check: &Check, device: &mut dyn Device, answer: &str) -> Result<Result<bool, String>> {
    let script = match check {
        Check::AnswerContains(text) => return Ok(Ok(opening_contains(answer, text))),
        Check::AnswerWord(word) => return Ok(Ok(has_word(answer, word))),
        Check::AnswerEquals(text) => return Ok(Ok(bare(answer) == bare(text))),
        Check::UrlContains(text) => format!("location.href.includes({})", json!(text)),
        Check::PageContains(text) => format!(
            "document.body.innerText.normalize().includes({}.normalize())",
            json!(text)
        ),
        Check::Script(script) => script.clone(),
    };
    Ok(device.evaluate(&script)?.map(|value| value == true))
}

fn opening_contains(answer: &str, text: &str) -> bool {
    let opening: String = answer.chars().take(ANSWER_CHARACTERS).collect();
    opening.contains(&folded(text.trim()))
}

fn bare(text: &str) -> String {
    folded(text.trim().trim_end_matches('.'))
}

fn folded(text: &str) -> String {
    composed(&text.to_lowercase())
}

/// Whether `word` is in `text`, in any letter case, with no letter or digit touching it.
pub fn has_word(text: &str, word: &str) -> bool {
    let text = folded(text);
    let word = folded(word.trim());
    let is_in_word = |character: char| character.is_ascii_alphanumeric();
    text.match_indices(&word).any(|(start, _)| {
        let before = &text[..start];
        let after = &text[start + word.len()..];
        !before.ends_with(is_in_word) && !after.starts_with(is_in_word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_whole_in_any_case_and_however_its_accents_are_stored() {
        assert!(has_word("It is CAF\u{c9}.", "cafe\u{301}"));
        assert!(has_word("it is cafe\u{301}", "Caf\u{e9}"));
        assert!(!has_word("73421", "7342"));
        assert!(!has_word("cafe", "caf\u{e9}"));
    }
}
