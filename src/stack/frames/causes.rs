//! One fault in a stack gives one finding.

use optotype_base::finding::{Finding, Severity};
use optotype_chart::observer::findings::Repeated;

use super::document::WholeDocument;
use super::page_size::PageCollapsed;
use crate::stack::image_faults::ProviderLimit;

/// Each cause, and the codes of what follows from it.
const EFFECTS: [(&str, &[&str]); 3] = [
    (
        WholeDocument::CODE,
        &[
            "bars",
            "no_chart",
            "markers_lost",
            "text_too_small",
            "provider_resizes",
            "provider_limit",
            "scroll_ignored",
            "click_after_scroll",
        ],
    ),
    (
        PageCollapsed::CODE,
        &[
            "bars",
            "no_chart",
            "blank_frame",
            "stale_frame",
            "screen_not_applied",
            "size_depends_on_content",
            "clicks_lost",
            "clicks_not_measured",
        ],
    ),
    (Repeated::CODE, &["clicks_not_measured"]),
];

/// Leaves out each finding that follows from another. It serves for a frame and for a whole run.
pub fn keep_causes(findings: &mut Vec<Finding>) {
    // A request that was really refused is reported, whatever made it so large.
    let is_refusal =
        |it: &Finding| it.code == ProviderLimit::CODE && it.severity == Severity::Fault;
    for (cause, effects) in EFFECTS {
        if findings.iter().any(|finding| finding.code == cause) {
            findings.retain(|finding| !effects.contains(&finding.code) || is_refusal(finding));
        }
    }
}

#[cfg(test)]
mod tests {
    use optotype_base::finding::Declaration;

    use super::*;

    #[test]
    fn every_effect_is_a_declared_code() {
        for code in EFFECTS.into_iter().flat_map(|(_, effects)| effects) {
            assert!(
                Declaration::all().any(|declared| declared.code == *code),
                "{code}"
            );
        }
    }
}
