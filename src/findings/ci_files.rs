//! The flags that write a result as JUnit and as Markdown.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use optotype_base::named_file::{append_to_named, is_stream, lead_to_one_file, write_named};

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
        self.void_earlier_reports(command)?;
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

    /// In case the command is killed. Any other file may yet turn out to be one that it needs.
    fn void_earlier_reports(&self, command: &str) -> anyhow::Result<()> {
        let unfinished = Output::failure("the command did not finish", Status::Inconclusive);
        for (path, report) in self.reports(command, &unfinished) {
            if holds_an_earlier_report(path) {
                write_report(path, &report)?;
            }
        }
        Ok(())
    }

    fn write(&self, command: &str, output: &Output) -> anyhow::Result<()> {
        for (path, report) in self.reports(command, output) {
            write_report(path, &report)?;
        }
        Ok(())
    }

    fn reports(&self, command: &str, output: &Output) -> Vec<(&PathBuf, String)> {
        let junit = (self.junit.iter()).map(|path| (path, ci::junit(command, output)));
        let markdown = (self.markdown.iter()).map(|path| (path, ci::markdown(command, output)));
        junit.chain(markdown).collect()
    }
}

fn holds_an_earlier_report(path: &Path) -> bool {
    if !path.is_file() || is_stream(path) || is_step_summary(path) {
        return false;
    }
    // Our own readers refuse a file that is an output.
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(100).read_to_end(&mut start));
    read.is_ok() && ci::is_report(&String::from_utf8_lossy(&start))
}

fn is_step_summary(path: &Path) -> bool {
    let summary = std::env::var_os("GITHUB_STEP_SUMMARY");
    summary.is_some_and(|summary| lead_to_one_file(path, summary.as_ref()))
}

/// GitHub's summary of a step is shared with other commands, so it is added to.
fn write_report(path: &Path, report: &str) -> anyhow::Result<()> {
    let report = redact(report);
    if is_step_summary(path) {
        // A blank line ends whatever came before.
        let is_begun = path.metadata().is_ok_and(|file| file.len() > 0);
        let gap = if is_begun { "\n\n" } else { "" };
        append_to_named(path, format!("{gap}{report}").as_bytes())?;
    } else {
        write_named(path, report.as_bytes())?;
    }
    Ok(())
}
