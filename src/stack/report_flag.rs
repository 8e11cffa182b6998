//! Runs `check` or `listen` within its CI flags, and writes its HTML report.

use std::path::{Path, PathBuf};

use clap::Args;
use optotype_base::error::Result;
use optotype_base::files::sha256;
use optotype_base::finding::Finding;
use optotype_base::named_file::write_named;
use serde_json::Value;

use super::report::{Stack, next_step};
use crate::findings::baseline::GatedCommand;
use crate::findings::ci_flags::CiFlags;
use crate::render::output::Output;
use crate::render::terminal::print_to_stderr;
use crate::secrets::redact;
use crate::store::destination::{RUNS, prepare_runs_for};

#[derive(Args)]
pub struct ReportFlag {
    /// The HTML report to write [default: under runs/]
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

impl ReportFlag {
    /// `work` gives the result's JSON, its findings, and what there is to draw.
    pub fn around(
        &self,
        command: GatedCommand,
        ci: &CiFlags,
        work: impl FnOnce() -> anyhow::Result<(Value, Vec<Finding>, Stack)>,
    ) -> anyhow::Result<Output> {
        let mut page = String::new();
        let mut output = ci.around(command, |standard| {
            let (result, findings, stack) = work()?;
            let outcome = standard.settle(result, &findings);
            page = redact(&stack.page(&outcome));
            let text = stack.terminal(&outcome);
            Ok(Output::settled(outcome, text))
        })?;
        output.next = Some(next_step(&output, ci.has_baseline()));
        if let Some(file) = &self.report {
            write_named(file, page.as_bytes())?;
            return Ok(output.naming_report(file));
        }
        // A report that nobody asked for must not fail a check in a folder that is read-only.
        Ok(match write_under_runs(command, &page) {
            Ok(file) => output.naming_report(&file),
            Err(error) => {
                print_to_stderr(&format!(
                    "No report was written ({error}); give --report FILE."
                ));
                output
            }
        })
    }
}

fn write_under_runs(command: GatedCommand, page: &str) -> Result<PathBuf> {
    let file = Path::new(RUNS).join(format!("{command}-{:.8}.html", sha256(page)));
    prepare_runs_for(&file)?;
    write_named(&file, page.as_bytes())?;
    Ok(file)
}
