//! The flags with which `check`, `calibrate` and `listen` serve a CI job.

use std::path::{Path, PathBuf};

use clap::Args;
use optotype_base::named_file::{append_to_named, lead_to_one_file, write_named};

use super::allow::AllowFlag;
use super::baseline::{Baseline, GatedCommand};
use super::outcome::{Standard, Status};
use crate::editions::Edition;
use crate::render::ci;
use crate::render::output::Output;
use crate::render::terminal::print_to_stderr;
use crate::secrets::redact;

#[derive(Args)]
#[command(next_help_heading = "CI")]
pub struct CiFlags {
    /// Also write the findings as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the result as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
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
        let files = [
            &self.junit,
            &self.markdown,
            &self.baseline,
            &self.save_baseline,
        ];
        files.iter().any(|file| file.is_some())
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
        let output = match work(&standard) {
            Ok(output) => output,
            Err(error) => {
                self.write(
                    command,
                    &Output::failure(&error.to_string(), Status::Inconclusive),
                )?;
                return Err(error);
            }
        };
        if let (Some(path), Some(outcome)) = (&self.save_baseline, &output.outcome) {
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
        }
        self.write(command, &output)?;
        Ok(output)
    }

    fn write(&self, command: GatedCommand, output: &Output) -> anyhow::Result<()> {
        if let Some(path) = &self.junit {
            write_report(path, &ci::junit(command, output))?;
        }
        if let Some(path) = &self.markdown {
            write_report(path, &ci::markdown(command, output))?;
        }
        Ok(())
    }
}

/// GitHub's summary of a step is shared with other commands, so it is added to.
fn write_report(path: &Path, report: &str) -> anyhow::Result<()> {
    let report = redact(report);
    let step_summary = std::env::var_os("GITHUB_STEP_SUMMARY");
    if step_summary.is_some_and(|summary| lead_to_one_file(path, summary.as_ref())) {
        // A blank line ends whatever came before.
        let is_begun = path.metadata().is_ok_and(|file| file.len() > 0);
        let gap = if is_begun { "\n\n" } else { "" };
        append_to_named(path, format!("{gap}{report}").as_bytes())?;
    } else {
        write_named(path, report.as_bytes())?;
    }
    Ok(())
}
