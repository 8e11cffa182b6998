//! Baselines: a command's JSON, saved for later runs to be held to.

use std::path::Path;

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, read_text};
use optotype_base::finding::Finding;
use optotype_base::format::BASELINE;
use optotype_base::json::with_format;
use optotype_base::keywords;
use optotype_base::named_file::write_named;
use serde_json::Value;

use super::looked_for;
use super::regressions::{edition_number, regressions};
use crate::editions::Edition;
use crate::secrets::redact_json;

keywords! {
    /// A command that can gate a CI job.
    pub enum GatedCommand {
        Calibrate = "calibrate",
        Check = "check",
        Listen = "listen",
    }
}

pub struct Baseline(Value);

impl Baseline {
    pub fn read(path: &Path, command: GatedCommand) -> Result<Self> {
        let text = read_text(path, 64 * MEGABYTE)?;
        let mut saved: Value = serde_json::from_str(&text).unwrap_or_default();
        let name = path.display();
        if !saved["format"].is_u64() {
            reject!("{name} is not a baseline; make one with --save-baseline");
        }
        BASELINE.upgrade(&mut saved).at(path)?;
        let has = |key: &str| saved[key][0].is_object();
        let is_of_listen = saved["event"] == "summary";
        let is_own = match command {
            GatedCommand::Calibrate => has("settings"),
            GatedCommand::Check => has("screenshots") && !is_of_listen,
            GatedCommand::Listen => has("screenshots") && is_of_listen,
        };
        if !is_own {
            reject!("{name} is not a baseline of `{command}`; make one with --save-baseline");
        }
        saved["command"] = command.word().into();
        Ok(Self(saved))
    }

    pub fn save(path: &Path, result: &Value) -> Result<()> {
        let mut saved = Value::Object(with_format(BASELINE.version(), result));
        saved[looked_for::KEY] = looked_for::now().into();
        redact_json(&mut saved);
        write_named(path, format!("{saved:#}\n").as_bytes())
    }

    /// A run that is held to it draws the same charts.
    pub fn edition(&self) -> Result<Edition> {
        Edition::try_from(edition_number(&self.0) as usize)
    }

    /// Whether its release would have failed on this fault of the result.
    pub fn looked_for(&self, fault: &Finding, result: &Value, allowed: &[&str]) -> bool {
        looked_for::was(&self.0, result, fault, allowed)
    }

    pub fn regressions(&self, result: &Value) -> Vec<Finding> {
        regressions(&self.0, result)
    }
}
