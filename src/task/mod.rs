//! Tasks: what an agent is told, how its page is set up and reset, and checks that it never sees.

mod app;
mod file;
mod probes;
mod support;

pub use file::load;
use optotype_base::error::{Error, Result};
use optotype_base::files::composed;
pub use support::check_tasks;

use crate::device::{Device, Site};
use crate::schema::task::{Check, Checked, Definition, Step};

#[derive(Clone, Debug)]
pub struct Task {
    pub definition: Definition,
    pub site: Site,
}

impl Task {
    /// Puts the device in the task's starting state. `open` is false when the agent must open the page itself.
    pub fn prepare(&self, device: &mut dyn Device, open: bool) -> Result<()> {
        let Definition {
            id,
            setup,
            reset,
            ready,
            url,
            ..
        } = &self.definition;
        if !reset.is_empty() {
            device.reset(self.site.clone())?;
            self.perform(device, reset)?;
        }
        device.reset(self.site.clone())?;
        // Setup and its checks need the page's origin, so it is opened for them and left again.
        let needs_page = !setup.is_empty() || !ready.is_empty();
        let start = url
            .iter()
            .filter(|_| open || needs_page)
            .cloned()
            .map(Step::Open);
        self.perform(
            device,
            &start.chain(setup.iter().cloned()).collect::<Vec<_>>(),
        )?;
        if let Some(failed) = checked(ready, device, "")?
            .iter()
            .find(|checked| !checked.passed)
        {
            let (check, cause) = (
                serde_json::json!(failed.check),
                failed.error.as_deref().unwrap_or("is false"),
            );
            return Err(Error::Unavailable(format!(
                "task `{id}` is not in its starting state after the reset: {check} {cause}"
            )));
        }
        if needs_page && !open {
            self.perform(device, &[Step::Open("about:blank".into())])?;
        }
        device.take_notices();
        Ok(())
    }

    fn perform(&self, device: &mut dyn Device, steps: &[Step]) -> Result<()> {
        for step in steps {
            let outcome = match step {
                Step::Open(url) => device.open(url)?,
                Step::Script(script) => device.evaluate(script)?.map(drop),
            };
            outcome.map_err(|cause| {
                Error::Unavailable(format!(
                    "task `{}` could not be set up: {step:?} failed with {cause}",
                    self.definition.id
                ))
            })?;
        }
        Ok(())
    }

    pub fn check(&self, device: &mut dyn Device, answer: &str) -> Result<Vec<Checked>> {
        checked(&self.definition.checks, device, answer)
    }
}

fn checked(checks: &[Check], device: &mut dyn Device, answer: &str) -> Result<Vec<Checked>> {
    let answer = folded(answer);
    let bare = |text: &str| folded(text.trim().trim_end_matches('.'));
    let mut on_page = |script: String| {
        device
            .evaluate(&script)
            .map(|outcome| outcome.map(|value| value == true))
    };
    let checked = |check: &Check| {
        let outcome = match check {
            Check::AnswerContains(text) => Ok(answer
                .chars()
                .take(400)
                .collect::<String>()
                .contains(&folded(text.trim()))),
            Check::AnswerWord(word) => Ok(has_word(&answer, word)),
            Check::AnswerEquals(text) => Ok(bare(&answer) == bare(text)),
            Check::UrlContains(text) => on_page(format!(
                "location.href.includes({})",
                serde_json::json!(text)
            ))?,
            Check::PageContains(text) => on_page(format!(
                "document.body.innerText.normalize().includes({}.normalize())",
                serde_json::json!(text)
            ))?,
            Check::Script(script) => on_page(script.clone())?,
        };
        Ok(Checked {
            check: check.clone(),
            passed: outcome == Ok(true),
            error: outcome.err(),
        })
    };
    checks.iter().map(checked).collect()
}

fn folded(text: &str) -> String {
    composed(&text.to_lowercase())
}

/// Whether `word` is in `text`, in any letter case, with no letter or digit touching it.
pub fn has_word(text: &str, word: &str) -> bool {
    let (text, word) = (folded(text), folded(word.trim()));
    let apart = |neighbour: Option<char>| !neighbour.is_some_and(|c| c.is_ascii_alphanumeric());
    text.match_indices(&word).any(|(at, _)| {
        apart(text[..at].chars().next_back()) && apart(text[at + word.len()..].chars().next())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_whole_in_any_case_and_however_its_accents_are_stored() {
        assert!(
            has_word("It is CAF\u{c9}.", "cafe\u{301}")
                && has_word("it is cafe\u{301}", "Caf\u{e9}")
        );
        assert!(!has_word("73421", "7342") && !has_word("cafe", "caf\u{e9}"));
    }
}
