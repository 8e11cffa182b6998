//! Which faults of a request the real API would answer with an error, as the stand-in then does.

use optotype_base::finding::{Finding, Severity};

use super::audit::Audit;
use super::findings::ImageInToolMessage;
use super::images::ImageUnreadable;
use crate::stack::image_faults::{ProviderLimit, WrongMediaType};

/// One that the user has allowed is answered, since their own server may take it.
pub fn cause<'a>(audit: &'a Audit, allowed: &[&str]) -> Option<&'a Finding> {
    let rule = audit.images.last().and_then(|image| image.rule.as_ref());
    let is_of = |family: &str| rule.is_some_and(|rule| rule.name.starts_with(family));
    let is_refused = |code: &str| match code {
        ProviderLimit::CODE | ImageUnreadable::CODE => true,
        // Other servers take these.
        WrongMediaType::CODE => is_of("claude-"),
        ImageInToolMessage::CODE => is_of("openai-"),
        _ => false,
    };
    let mut faults = (audit.findings.iter()).filter(|it| it.severity == Severity::Fault);
    faults.find(|fault| is_refused(fault.code) && !allowed.contains(&fault.code))
}
