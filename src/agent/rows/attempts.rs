//! The ledger of attempts at a plan, which a run's events quote.

use std::collections::BTreeMap;
use std::path::Path;

use optotype_base::error::Result;
use optotype_base::format::ATTEMPTS_FILE;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::spec::ModelName;
use crate::store::journal::{Journal, read_rows_leniently};

/// One line of the ledger beside a plan.
///
/// A run writes one when it starts and one when it ends, and the later counts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlanAttempt {
    pub format: u32,
    pub id: String,
    pub started: String,
    /// The run folder's own name.
    pub run: String,
    pub plan_hash: String,
    pub model: ModelName,
    pub exploratory: bool,
    /// `None` for a run that was interrupted or is still going.
    pub outcome: Option<String>,
    /// The plan's file name. Lines that 0.1.0 wrote have neither this nor a subject.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
    /// A hash of the tasks, the arms and the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// No model answered in it, so it is no attempt at the plan.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub false_start: bool,
}

/// One line for each attempt, in the order in which they started.
pub fn last_line_of_each(lines: Vec<PlanAttempt>) -> Vec<PlanAttempt> {
    let mut latest = BTreeMap::new();
    for line in lines {
        latest.insert((line.started.clone(), line.id.clone()), line);
    }
    latest.into_values().collect()
}

pub struct Ledger {
    pub attempts: Vec<PlanAttempt>,
    /// Counted from 1.
    pub unreadable_lines: Vec<usize>,
}

/// People merge this file, so a line that is not an attempt must not cost them their runs.
pub fn read_ledger(path: &Path) -> Result<Ledger> {
    let (rows, unreadable_lines) = read_rows_leniently::<UpgradedAttempt>(path)?;
    Ok(Ledger {
        attempts: rows.into_iter().map(|row| row.0).collect(),
        unreadable_lines,
    })
}

/// `None` if the line is no attempt.
pub fn parse_attempt(line: &str) -> Option<PlanAttempt> {
    let line = line.trim_start_matches('\u{feff}');
    let UpgradedAttempt(attempt) = serde_json::from_str(line).ok()?;
    Some(attempt)
}

pub fn append_to_ledger(path: &Path, attempt: &PlanAttempt) -> Result<()> {
    Journal::open(path.to_owned())?.append(attempt)
}

/// Each line states its own format, since several releases may write to one ledger.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct UpgradedAttempt(PlanAttempt);

impl TryFrom<Value> for UpgradedAttempt {
    type Error = Box<dyn std::error::Error>;

    fn try_from(mut row: Value) -> Result<Self, Self::Error> {
        ATTEMPTS_FILE.upgrade(&mut row)?;
        Ok(Self(serde_json::from_value(row)?))
    }
}
