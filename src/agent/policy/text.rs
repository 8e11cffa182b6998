//! Text that several policies show to a model.

use crate::agent::rows::trial::StepRow;
use crate::editions::StepWording;

/// Steps as another model is shown them.
pub fn listed<'a>(steps: impl Iterator<Item = &'a StepRow>, words: &StepWording) -> String {
    let mut lines = String::new();
    for (number, step) in (1usize..).zip(steps) {
        lines += &words.line.fill(&[
            ("number", &number.to_string()),
            ("step", &step.described_in(words)),
            ("effect", step.effect.as_deref().unwrap_or_default()),
        ]);
    }
    if lines.is_empty() {
        lines += words.no_lines;
    }
    words.list.fill(&[("lines", &lines)])
}

/// A model's own words, cut so that they cannot crowd out the prompt.
pub fn shortened(text: &str, most_characters: usize) -> String {
    text.chars().take(most_characters).collect()
}
