//! What a prompt cache costs, as a multiple of the price of input.
//!
//! The figures are those of the price table in LiteLLM 1.115.1.

use optotype_base::pattern;

use super::generation::{claude, gpt};

/// The same at OpenAI and Anthropic. Gemini's own cache is written for nothing.
pub const WRITE: f64 = 1.25;
/// Anthropic's, for an entry that is kept for an hour.
pub const WRITE_FOR_AN_HOUR: f64 = 2.0;

/// Whether the model writes its input to the cache, and charges for that, without being asked.
pub fn writes_unasked(model: &str) -> bool {
    gpt(model).is_some_and(|version| version >= (5, 6)) || model.contains("daybreak")
}

/// `None` if no discount is known. A later model gets its family's usual one, not the deepest.
pub fn read(model: &str) -> Option<f64> {
    if let Some(version) = claude(model) {
        let is_of = |family| model.contains(family);
        return Some(match version {
            (5, 1) if is_of("fable") || is_of("mythos") => 0.025,
            (5, 5) if is_of("opus") || is_of("sonnet") => 0.05,
            _ => 0.1,
        });
    }
    let rates = [
        (
            pattern!(r"\b(?:gpt-[\d.]+|o\d)-pro\b|computer-use|gpt-4o-2024-05"),
            1.0,
        ),
        (pattern!(r"\bgpt-6\.1-sol|\bgemini-4-"), 0.05),
        (
            pattern!(r"\bgpt-[5-9]\b|daybreak|chat-latest|claude-mythos"),
            0.1,
        ),
        (pattern!(r"\bgemini-(?:2\.5|[3-9]\b|[a-z-]+-latest)"), 0.1),
        (pattern!(r"\bgpt-4o|\bo1\b|\bo3-mini"), 0.5),
        (pattern!(r"\bgpt-4\.1|\bo[34]\b"), 0.25),
    ];
    let found = rates.into_iter().find(|(names, _)| names.is_match(model));
    found.map(|(_, rate)| rate)
}
