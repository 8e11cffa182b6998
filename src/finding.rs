//! A fault or a doubt about a measurement, with its remedy.

use serde::Serialize;

use crate::keyword::keywords;

keywords! {
    /// The hop of the path that a finding is about.
    #[non_exhaustive]
    pub enum Stage {
        /// Taking the screenshot.
        Capture = "capture",
        /// Resizing, cropping or padding it.
        Resize = "resize",
        /// Compressing it.
        Encode = "encode",
        /// Carrying it to the API: a tool's reply, or the request.
        Request = "request",
        /// The API and its own preprocessing.
        Provider = "provider",
        /// The model and its reply.
        Model = "model",
        /// Turning a point into a click.
        Click = "click",
        /// The estimate itself.
        Analysis = "analysis",
    }
}

keywords! {
    /// How a finding bears on the exit status.
    #[non_exhaustive]
    pub enum Severity {
        /// Worth knowing; exit status 0.
        Note = "note",
        /// Something is wrong with the path; exit status 1.
        Fault = "fault",
        /// The measurement is incomplete; exit status 3.
        Inconclusive = "inconclusive",
    }
}

/// Something the user should know, and what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// A stable name for this kind of finding.
    pub code: &'static str,
    /// Where it arose.
    pub stage: Stage,
    /// How much it matters.
    pub severity: Severity,
    /// What was measured.
    pub message: String,
    /// What to do.
    pub fix: String,
}

impl Finding {
    pub(crate) fn note(code: &'static str, stage: Stage, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { code, stage, severity: Severity::Note, message: message.into(), fix: fix.into() }
    }

    pub(crate) fn fault(code: &'static str, stage: Stage, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity: Severity::Fault, ..Self::note(code, stage, message, fix) }
    }

    pub(crate) fn inconclusive(
        code: &'static str,
        stage: Stage,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self { severity: Severity::Inconclusive, ..Self::note(code, stage, message, fix) }
    }
}
