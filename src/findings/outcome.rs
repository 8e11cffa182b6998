//! Settles what a result's findings come to, before any of it is drawn.

use optotype_base::finding::{Finding, Severity};
use serde_json::{Value, json};

use super::baseline::Baseline;

const TO_START_HOLDING: &str = " The baseline's release did not look for this fault. \
    To hold the stack to it, run with --save-baseline and no --baseline.";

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
        let is_allowed = |fault: &Finding| self.allowed.contains(&fault.code);
        let allowed = excuse(&mut own, is_allowed, "");
        let is_newly_sought = |fault: &Finding| {
            let baseline = self.baseline.as_ref();
            baseline.is_some_and(|baseline| !baseline.looked_for(fault, &result, &self.allowed))
        };
        let not_held = excuse(&mut own, is_newly_sought, TO_START_HOLDING);
        for (key, excused) in [("allowed", &allowed), ("not_held", &not_held)] {
            if !excused.is_empty() {
                result["findings"] = json!(own);
                result[key] = excused.iter().map(|fault| fault.code).collect();
            }
        }
        let is_conclusive = Status::of(&own) != Status::Inconclusive;
        let baseline = self.baseline.as_ref().filter(|_| is_conclusive);
        Outcome {
            regressions: baseline.map(|baseline| baseline.regressions(&result)),
            result,
            own,
            allowed,
            not_held,
        }
    }
}

/// Makes notes of some faults, and gives the first of each kind. What is inconclusive stays so.
fn excuse(
    findings: &mut [Finding],
    is_excused: impl Fn(&Finding) -> bool,
    added_to_fix: &str,
) -> Vec<Finding> {
    let mut excused: Vec<Finding> = Vec::new();
    for fault in findings {
        if fault.severity == Severity::Fault && is_excused(fault) {
            fault.severity = Severity::Note;
            fault.fix += added_to_fix;
            if excused.iter().all(|earlier| earlier.code != fault.code) {
                excused.push(fault.clone());
            }
        }
    }
    excused
}

/// The exit status and every form of report come from this.
pub struct Outcome {
    /// The JSON of the result alone, which is what a baseline saves.
    pub result: Value,
    /// The result's findings, with each fault that is allowed or not held made a note.
    pub own: Vec<Finding>,
    /// The first fault of each kind that was allowed.
    pub allowed: Vec<Finding>,
    /// The first of each kind that the baseline's release did not look for.
    pub not_held: Vec<Finding>,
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
