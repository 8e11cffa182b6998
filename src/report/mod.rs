//! Results as terminal text and as one self-contained HTML page. Nothing here calls a model.

pub mod agent;
pub mod calibration;
mod calibration_page;
pub mod check;
pub mod ci;
pub mod comparison;
pub mod experiment;
mod filmstrip;
mod gallery;
pub mod listen;
mod page;
mod plots;
pub mod replay;
pub mod summary;
pub mod words;

use optotype_base::error::Result;
use optotype_base::finding::{Finding, Severity};
use serde::Serialize;
use serde_json::Value;

use crate::store::{Kind, RunFolder};

/// What a command has to say, in both forms, and how it ends.
pub struct Output {
    pub json: Value,
    pub text: String,
    pub status: Status,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Clean = 0,
    Fault = 1,
    BadInput = 2,
    Inconclusive = 3,
}

impl Status {
    pub fn of(findings: &[Finding]) -> Self {
        match findings.iter().map(|finding| finding.severity).max() {
            Some(Severity::Inconclusive) => Self::Inconclusive,
            Some(Severity::Fault) => Self::Fault,
            _ => Self::Clean,
        }
    }
}

impl Output {
    pub fn new(json: &impl Serialize, text: String, status: Status) -> Self {
        Self {
            json: serde_json::json!(json),
            text,
            status,
        }
    }

    fn with_report(mut self, folder: &RunFolder, page: &str) -> Result<Self> {
        let report = folder.write_report(page)?;
        self.text += &format!("\n\nReport: {}", report.display());
        self.json["run"] = folder.path.to_string_lossy().into();
        self.json["report"] = report.to_string_lossy().into();
        Ok(self)
    }
}

/// Scores a run from its rows and writes its report.html.
pub fn rebuild(folder: &RunFolder) -> Result<Output> {
    match folder.kind() {
        Kind::Calibrate => calibration::build(folder, false),
        Kind::Agent => agent::build(folder),
        Kind::Experiment => experiment::build(folder),
        Kind::Replay => replay::build(folder),
    }
}
