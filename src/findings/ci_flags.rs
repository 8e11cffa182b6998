//! The flags with which `check`, `calibrate` and `listen` serve a CI job.

use std::path::PathBuf;

use clap::Args;
use optotype_base::named_file::lead_to_one_file;

use super::allow::AllowFlag;
use super::baseline::{Baseline, GatedCommand};
use super::ci_files::CiFiles;
use super::outcome::{Standard, Status};
use crate::editions::Edition;
use crate::render::output::Output;
use crate::render::terminal::print_to_stderr;

#[derive(Args)]
#[command(next_help_heading = "CI")]
pub struct CiFlags {
    #[command(flatten)]
    files: CiFiles,
    /// Exit 1 if the result is worse than this saved one
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Save the result, for later runs to be held to
    #[arg(long, value_name = "FILE")]
    save_baseline: Option<PathBuf>,
    #[command(flatten)]
    pub allow: AllowFlag,
}

impl CiFlags {
    pub fn are_given(&self) -> bool {
        self.files.are_given() || self.has_baseline()
    }

    pub fn has_baseline(&self) -> bool {
        self.baseline.is_some() || self.save_baseline.is_some()
    }

    /// A run that is held to a baseline shows the same charts.
    pub fn baseline_edition(&self, command: GatedCommand) -> anyhow::Result<Option<Edition>> {
        let Some(path) = &self.baseline else {
            return Ok(None);
        };
        Ok(Some(Baseline::read(path, command)?.edition()?))
    }

    /// Gives the work its standard, and writes the files, also when the work fails.
    pub fn around(
        &self,
        command: GatedCommand,
        work: impl FnOnce(&Standard) -> anyhow::Result<Output>,
    ) -> anyhow::Result<Output> {
        let mut standard = self.allow.standard();
        if let Some(path) = &self.baseline {
            standard.baseline = Some(Baseline::read(path, command)?);
        }
        self.files.around(&command.to_string(), || {
            let output = work(&standard)?;
            self.save_baseline(&output)?;
            Ok(output)
        })
    }

    fn save_baseline(&self, output: &Output) -> anyhow::Result<()> {
        let (Some(path), Some(outcome)) = (&self.save_baseline, &output.outcome) else {
            return Ok(());
        };
        let is_held_to_it = |baseline: &PathBuf| lead_to_one_file(baseline, path);
        let replaces_its_own = self.baseline.iter().any(is_held_to_it);
        if Status::of(&outcome.own) == Status::Inconclusive {
            print_to_stderr("The result is inconclusive, so it is not saved as a baseline.");
        } else if output.status != Status::Clean && replaces_its_own {
            print_to_stderr("The run did not pass, so its baseline is left as it was.");
        } else if !outcome.not_held.is_empty() && replaces_its_own {
            print_to_stderr("A new baseline would fail the next run, so the old one is kept.");
        } else {
            Baseline::save(path, &outcome.result)?;
        }
        Ok(())
    }
}
