//! The markers that a user asks for by name.

use optotype_base::pattern;
use optotype_chart::target::layout::LABELS;

use crate::api::request::Request;

/// Whether it is the user's own question, and no part of an agent.
pub fn is_users_question(request: &Request) -> bool {
    request.instructions.is_empty() && !named_labels(request).is_empty()
}

/// The labels that the user's latest words about markers name.
pub fn named_labels(request: &Request) -> Vec<String> {
    let naming = pattern!(concat!(
        r"(?:list:|(?i:markers?|discs?|circles?|labell?ed|letter|click|tap)(?: on)?)",
        r#"\s+["'`]?([A-Z]\b(?:, [A-Z]\b)*)"#
    ));
    for text in request.texts.iter().rev() {
        let mentions = naming.captures_iter(text);
        if let Some(found) = mentions
            .filter(|found| LABELS.contains(&found[1][..1]))
            .last()
        {
            return found[1].split(", ").map(str::to_owned).collect();
        }
    }
    Vec::new()
}
