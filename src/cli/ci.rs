//! The flags with which `check` and `calibrate` serve a CI job.

use std::path::PathBuf;

use anyhow::{bail, ensure};
use clap::Args;
use optotype_base::error::AtPath;
use optotype_base::files::{MEGABYTE, read_text, write_whole};
use optotype_base::format::BASELINE;
use serde_json::{Value, json};

use crate::analysis::baseline::regressions;
use crate::report::summary::Summary;
use crate::report::{Output, Status, ci};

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
    fn saved(&self, command: &str) -> anyhow::Result<Option<Value>> {
        let Some(path) = &self.baseline else {
            return Ok(None);
        };
        let mut saved: Value =
            serde_json::from_str(&read_text(path, 64 * MEGABYTE)?).unwrap_or_default();
        if !saved["format"].is_u64() {
            bail!(
                "{} is not a baseline; make one with --save-baseline",
                path.display()
            )
        }
        BASELINE.upgrade(&mut saved).at(path)?;
        let own_key = if command == "check" {
            "screenshots"
        } else {
            "settings"
        };
        ensure!(
            saved[own_key][0].is_object(),
            "{} is not a baseline of `{command}`; make one with --save-baseline",
            path.display()
        );
        saved["command"] = command.into();
        Ok(Some(saved))
    }

    /// Does the work, holds it to the baseline, and writes the files, also when a device or a model fails.
    pub fn around(
        &self,
        command: &str,
        work: impl FnOnce() -> anyhow::Result<Output>,
    ) -> anyhow::Result<Output> {
        let saved = self.saved(command)?;
        let mut output = work().or_else(|error| {
            self.write(
                command,
                &Output::new(
                    &json!({"error": error.to_string()}),
                    String::new(),
                    Status::Inconclusive,
                ),
            )?;
            Err(error)
        })?;
        if let Some(path) = &self.save_baseline {
            let mut result = json!({"format": BASELINE.version()});
            let kept = output
                .json
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(key, _)| !["run", "report"].contains(&key.as_str()));
            kept.for_each(|(key, value)| result[key] = value.clone());
            if output.status == Status::Inconclusive {
                eprintln!("The result is inconclusive, so it is not saved as a baseline.");
            } else {
                write_whole(path, format!("{result:#}\n").as_bytes())?;
            }
        }
        if let Some(saved) = saved.filter(|_| output.status != Status::Inconclusive) {
            let (found, mut summary) = (regressions(&saved, &output.json), Summary::default());
            summary.text(&output.text);
            summary.findings(&found);
            if found.is_empty() {
                summary.text("Nothing is worse than in the baseline.");
            }
            (output.text, output.status) =
                (summary.terminal(), output.status.max(Status::of(&found)));
            let all = output.json["findings"]
                .as_array()
                .into_iter()
                .flatten()
                .cloned()
                .chain(found.iter().map(|found| json!(found)));
            output.json["findings"] = all.collect();
        }
        self.write(command, &output).map(|()| output)
    }

    fn write(&self, command: &str, output: &Output) -> anyhow::Result<()> {
        for (path, text) in [
            (&self.junit, ci::junit(command, output)),
            (&self.markdown, ci::markdown(command, output)),
        ] {
            path.iter()
                .try_for_each(|path| write_whole(path, text.as_bytes()))?;
        }
        Ok(())
    }
}
