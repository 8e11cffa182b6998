//! Which faults of a request the real API would answer with an error, as the stand-in then does.

use axum::http::StatusCode;
use optotype_base::finding::{Finding, Severity};
use optotype_base::pattern;

use super::audit::Audit;
use super::findings::{BadRequest, ImageInToolMessage};
use super::images::ImageUnreadable;
use crate::stack::image_faults::{ProviderLimit, WrongMediaType};
use crate::stack::payload::limits::{FormatRefused, RequestTooLarge};
use crate::stack::payload::stray::StrayBytes;

/// One that the user has allowed is answered, since their own server may take it.
pub fn cause<'a>(audit: &'a Audit, allowed: &[&str]) -> Option<&'a Finding> {
    let rule = audit.images.last().and_then(|image| image.rule.as_ref());
    let is_of = |family: &str| rule.is_some_and(|rule| rule.name.starts_with(family));
    let is_refused = |code: &str| match code {
        ProviderLimit::CODE | ImageUnreadable::CODE => true,
        RequestTooLarge::CODE | FormatRefused::CODE | StrayBytes::CODE => true,
        // Other servers take these.
        WrongMediaType::CODE => is_of("claude-"),
        ImageInToolMessage::CODE => is_of("openai-"),
        _ => false,
    };
    let mut faults = (audit.findings.iter()).filter(|it| it.severity == Severity::Fault);
    faults.find(|fault| is_refused(fault.code) && !allowed.contains(&fault.code))
}

pub fn status(cause: &Finding) -> StatusCode {
    match cause.code {
        RequestTooLarge::CODE => StatusCode::PAYLOAD_TOO_LARGE,
        _ => StatusCode::BAD_REQUEST,
    }
}

/// The real API has answered, so it took that many bytes. It may still have dropped an image.
pub fn was_answered(audit: &mut Audit) {
    audit.findings.retain(|it| it.code != RequestTooLarge::CODE);
    for finding in &mut audit.findings {
        if finding.code == FormatRefused::CODE {
            finding.severity = Severity::Note;
        }
    }
}

/// The real API's refusal is the proof of a finding that foretold it, and else a finding itself.
pub fn was_refused(audit: &mut Audit, refusal: Finding) {
    let is_foretold = |finding: &&mut Finding| {
        let signs = match (finding.code, finding.severity) {
            (RequestTooLarge::CODE, _) => pattern!(r"(?i)HTTP 413|too.large"),
            (FormatRefused::CODE, _) | (StrayBytes::CODE, Severity::Fault) => {
                pattern!(r"(?i)(load|decode|process|invalid|unsupported).{0,20}image|base64|format")
            }
            _ => return false,
        };
        refusal.code == BadRequest::CODE && signs.is_match(&refusal.message)
    };
    match audit.findings.iter_mut().find(is_foretold) {
        Some(finding) => {
            finding.severity = Severity::Fault;
            finding.message += &format!(" {}", refusal.message);
        }
        None => audit.findings.push(refusal),
    }
}
