//! What a command has to say, and how it ends.

use optotype_base::console::one_line;
use optotype_base::error::Result;
use optotype_base::finding::{Finding, Severity};
use serde::Serialize;
use serde_json::{Value, json};

use crate::store::RunFolder;

pub struct Output {
    pub json: Value,
    /// Its line breaks are all our own: what it quotes has been through `Summary` or `one_line`.
    pub text: String,
    pub status: Status,
    /// For the formats that list them apart, such as JUnit.
    pub findings: Vec<Finding>,
}

/// The exit status.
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
    pub fn new(result: &impl Serialize, text: String, status: Status) -> Self {
        Self {
            json: json!(result),
            text,
            status,
            findings: Vec::new(),
        }
    }

    /// A result whose findings decide the status.
    pub fn judged(result: &impl Serialize, text: String, findings: &[Finding]) -> Self {
        Self {
            findings: findings.to_vec(),
            ..Self::new(result, text, Status::of(findings))
        }
    }

    pub fn failure(message: &str, status: Status) -> Self {
        Self::new(&json!({ "error": message }), String::new(), status)
    }

    /// Writes the run's report.html, and says where it is.
    pub(super) fn with_report(mut self, folder: &RunFolder, page: &str) -> Result<Self> {
        let report = folder.write_report(page)?;
        self.text += &format!("\n\nReport: {}", one_line(&report.to_string_lossy()));
        self.json["run"] = folder.path.to_string_lossy().into();
        self.json["report"] = report.to_string_lossy().into();
        Ok(self)
    }
}
