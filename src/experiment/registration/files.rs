//! The files beside a plan: its registrations, and the ledger of attempts at it.

use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, read_text, write_whole};
use optotype_base::format::REGISTRATION;
use serde_json::{Value, json};

use super::Registration;
use crate::model::spec::ModelName;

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
