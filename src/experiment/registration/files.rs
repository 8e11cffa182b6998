//! The files beside a plan: its registrations, and the ledger of attempts at it.

use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, read_text, write_whole};
use optotype_base::format::{ATTEMPTS_FILE, REGISTRATION};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{PlanAttempt, Registration};
use crate::model::spec::ModelName;
use crate::store::journal::{Journal, read_rows_leniently};

pub const REGISTRATION_EXTENSION: &str = "registration.json";
pub const LEDGER_EXTENSION: &str = "attempts.jsonl";

/// A replication's is named for its model.
pub fn registration_path(plan: &Path, replicated_with: Option<&ModelName>) -> PathBuf {
    let Some(model) = replicated_with else {
        return plan.with_extension(REGISTRATION_EXTENSION);
    };
    let is_unsafe = |c: char| !c.is_ascii_alphanumeric() && c != '.';
    let slug = model.to_string().replace(is_unsafe, "-");
    plan.with_extension(format!("{slug}.{REGISTRATION_EXTENSION}"))
}

/// `None` if there is no such file.
pub fn read_registration(path: &Path) -> Result<Option<Registration>> {
    if !path.exists() {
        return Ok(None);
    }
    match parse_registration(&read_text(path, 64 * MEGABYTE)?).at(path)? {
        Some(registration) => Ok(Some(registration)),
        None => reject!(
            "{} is damaged, or was edited after it was made; restore it from version control",
            path.display()
        ),
    }
}

/// `None` if the text is no intact registration.
pub fn parse_registration(text: &str) -> Result<Option<Registration>> {
    let text = text.trim_start_matches('\u{feff}');
    let mut contents: Value = serde_json::from_str(text).unwrap_or_default();
    REGISTRATION.upgrade(&mut contents)?;
    let registration = serde_json::from_value(contents).ok();
    Ok(registration.filter(Registration::is_intact))
}

pub fn write_registration(path: &Path, registration: &Registration) -> Result<()> {
    write_whole(path, format!("{:#}\n", json!(registration)).as_bytes())
}

pub fn ledger_path(plan: &Path) -> PathBuf {
    plan.with_extension(LEDGER_EXTENSION)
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
