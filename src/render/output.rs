//! What a command has to say, and how it ends.

use std::path::{Path, PathBuf};

use optotype_base::console::one_line;
use optotype_base::error::Result;
use optotype_base::finding::{Code, Finding, Severity};
use serde::Serialize;
use serde_json::{Value, json};

use super::summary::finding_label;
use crate::store::RunFolder;

pub struct Output {
    pub json: Value,
    /// Its line breaks are all our own: what it quotes has been through `Summary` or `one_line`.
    pub text: String,
    pub status: Status,
    /// For the formats that list them apart, such as JUnit.
    pub findings: Vec<Finding>,
    /// For the terminal alone.
    pub next: Option<NextStep>,
    /// The folder of the run that this is the result of.
    pub run: Option<PathBuf>,
}

/// The command that the user would most likely run next.
pub struct NextStep {
    /// As in `To make sure`.
    pub why: &'static str,
    pub command: NextCommand,
}

pub enum NextCommand {
    /// The command that made this result, with these flags taken out and these words added.
    Again {
        without: &'static [&'static str],
        with: &'static str,
    },
    Other(String),
}

impl NextStep {
    pub fn again(why: &'static str, without: &'static [&'static str], with: &'static str) -> Self {
        let command = NextCommand::Again { without, with };
        Self { why, command }
    }

    pub fn other(why: &'static str, command: impl Into<String>) -> Self {
        let command = NextCommand::Other(command.into());
        Self { why, command }
    }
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
            next: None,
            run: None,
        }
    }

    /// A result whose findings decide the status.
    pub fn judged(result: &impl Serialize, text: String, findings: &[Finding]) -> Self {
        Self {
            findings: findings.to_vec(),
            ..Self::new(result, text, Status::of(findings))
        }
    }

    /// With these kinds of fault made notes. What is inconclusive stays so.
    pub fn allowing(mut self, kinds: &[Code]) -> Self {
        let is_allowed = |finding: &&mut Finding| {
            finding.severity == Severity::Fault && kinds.contains(&finding.kind)
        };
        let mut allowed = Vec::new();
        for finding in self.findings.iter_mut().filter(is_allowed) {
            let as_fault = format!("\n{}", finding_label(finding));
            finding.severity = Severity::Note;
            self.text = self
                .text
                .replace(&as_fault, &format!("\n{}", finding_label(finding)));
            allowed.push(finding.code);
        }
        if allowed.is_empty() {
            return self;
        }
        self.status = Status::of(&self.findings);
        if self.json.is_object() {
            allowed.dedup();
            self.text += &format!("\n\nAccepted with --allow: {}.", allowed.join(", "));
            self.json["findings"] = json!(self.findings);
            self.json["allowed"] = json!(allowed);
        }
        self
    }

    pub fn failure(message: &str, status: Status) -> Self {
        Self::new(&json!({ "error": message }), String::new(), status)
    }

    /// Writes the run's report.html, and says where it is.
    pub fn with_report(mut self, folder: &RunFolder, page: &str) -> Result<Self> {
        self.run = Some(folder.path.clone());
        self.json["run"] = folder.path.to_string_lossy().into();
        Ok(self.naming_report(&folder.write_report(page)?))
    }

    pub fn naming_report(mut self, report: &Path) -> Self {
        self.text += &format!("\n\nReport: {}", one_line(&report.to_string_lossy()));
        self.json["report"] = report.to_string_lossy().into();
        self
    }
}
