//! The flags that write a result as JUnit and as Markdown.

use std::path::{Path, PathBuf};

use clap::Args;
use optotype_base::named_file::{append_to_named, lead_to_one_file, write_named};

use crate::render::ci;
use crate::render::output::{Output, Status};
use crate::secrets::redact;

#[derive(Args)]
#[command(next_help_heading = "CI")]
pub struct CiFiles {
    /// Also write the result as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the result as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

impl CiFiles {
    pub fn are_given(&self) -> bool {
        self.junit.is_some() || self.markdown.is_some()
    }

    /// Writes the files also when the work fails, so that an earlier pass is not left in them.
    pub fn around(
        &self,
        command: &str,
        work: impl FnOnce() -> anyhow::Result<Output>,
    ) -> anyhow::Result<Output> {
        let result = work();
        match &result {
            Ok(output) => self.write(command, output)?,
            Err(error) => {
                let failure = Output::failure(&error.to_string(), Status::Inconclusive);
                self.write(command, &failure)?;
            }
        }
        result
    }

    fn write(&self, command: &str, output: &Output) -> anyhow::Result<()> {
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
