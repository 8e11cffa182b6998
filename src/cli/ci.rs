//! The flags with which `check` and `calibrate` serve a CI job.

use std::path::PathBuf;

use clap::Args;
use optotype_base::files::write_whole;

use super::terminal::print_to_stderr;
use crate::report::{Output, Status, ci};
use crate::run::baseline::{Baseline, GatedCommand};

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
}

impl CiFlags {
    /// Does the work, holds it to the baseline, and writes the files, also when the work fails.
    pub fn around(
        &self,
        command: GatedCommand,
        work: impl FnOnce() -> anyhow::Result<Output>,
    ) -> anyhow::Result<Output> {
        let baseline = match &self.baseline {
            Some(path) => Some(Baseline::read(path, command)?),
            None => None,
        };
        let mut output = match work() {
            Ok(output) => output,
            Err(error) => {
                self.write(
                    command,
                    &Output::failure(&error.to_string(), Status::Inconclusive),
                )?;
                return Err(error);
            }
        };
        let is_conclusive = output.status != Status::Inconclusive;
        match &self.save_baseline {
            Some(path) if is_conclusive => Baseline::save(path, &output.json)?,
            Some(_) => {
                print_to_stderr("The result is inconclusive, so it is not saved as a baseline.")
            }
            None => {}
        }
        if is_conclusive && let Some(baseline) = baseline {
            let regressions = baseline.regressions(&output.json);
            ci::add_regressions(&mut output, regressions);
        }
        self.write(command, &output)?;
        Ok(output)
    }

    fn write(&self, command: GatedCommand, output: &Output) -> anyhow::Result<()> {
        if let Some(path) = &self.junit {
            write_whole(path, ci::junit(command, output).as_bytes())?;
        }
        if let Some(path) = &self.markdown {
            write_whole(path, ci::markdown(command, output).as_bytes())?;
        }
        Ok(())
    }
}
