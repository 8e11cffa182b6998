//! Settles what a result's findings come to, before any of it is drawn.

use optotype_base::finding::{Finding, Severity};
use serde_json::{Value, json};

use super::baseline::Baseline;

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

/// What the user holds a result to.
#[derive(Default)]
pub struct Standard {
    pub allowed: Vec<&'static str>,
    pub baseline: Option<Baseline>,
}

impl Standard {
    /// `result` is the command's JSON, which lists `findings` under that key.
    pub fn settle(&self, mut result: Value, findings: &[Finding]) -> Outcome {
        let mut own = findings.to_vec();
        let mut allowed: Vec<Finding> = Vec::new();
        // What is inconclusive stays so.
        for fault in own.iter_mut().filter(|it| it.severity == Severity::Fault) {
            if self.allowed.contains(&fault.code) {
                fault.severity = Severity::Note;
                if allowed.iter().all(|earlier| earlier.code != fault.code) {
                    allowed.push(fault.clone());
                }
            }
        }
        if !allowed.is_empty() {
            result["findings"] = json!(own);
            result["allowed"] = allowed.iter().map(|fault| fault.code).collect();
        }
        let is_conclusive = Status::of(&own) != Status::Inconclusive;
        let baseline = self.baseline.as_ref().filter(|_| is_conclusive);
        Outcome {
            regressions: baseline.map(|baseline| baseline.regressions(&result)),
            result,
            own,
            allowed,
        }
    }
}

/// The exit status and every form of report come from this.
pub struct Outcome {
    /// The JSON of the result alone, which is what a baseline saves.
    pub result: Value,
    /// The result's findings, with each allowed fault made a note.
    pub own: Vec<Finding>,
    /// The first fault of each kind that was allowed.
    pub allowed: Vec<Finding>,
    /// `None` unless it was held to a baseline.
    pub regressions: Option<Vec<Finding>>,
}

impl Outcome {
    pub fn each_finding(&self) -> impl Iterator<Item = &Finding> {
        self.own.iter().chain(self.regressions.iter().flatten())
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.each_finding().cloned().collect()
    }

    pub fn status(&self) -> Status {
        Status::of(&self.findings())
    }

    pub fn json(&self) -> Value {
        let mut json = self.result.clone();
        if self.regressions.is_some() {
            json["findings"] = json!(self.findings());
        }
        json
    }
}
