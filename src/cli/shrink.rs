//! `optotype shrink`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::options::PathFlags;
use super::terminal::print_to_stderr;
use crate::report::{self, Output};
use crate::run::shrink::{ShrinkOptions, ShrinkOutput, shrink};

#[derive(Args)]
pub struct Arguments {
    /// PNG, JPEG or WebP files
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// The file to write, for one input; a name that ends in .png skips the JPEG step
    #[arg(
        long,
        required_unless_present = "out_dir",
        conflicts_with = "out_dir",
        value_name = "FILE"
    )]
    out: Option<PathBuf>,
    /// The folder to write into, under each input's own name
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Files worked on at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    path: PathFlags,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let output = match arguments.out {
        Some(file) => ShrinkOutput::File(file),
        None => ShrinkOutput::Folder(arguments.out_dir.unwrap_or_default()),
    };
    let batch = shrink(&ShrinkOptions {
        inputs: arguments.inputs,
        output,
        threads: arguments.threads,
        path: arguments.path.choice(),
    })?;
    for warning in report::shrink::warnings(&batch) {
        print_to_stderr(&format!("warning: {} {}", warning.message, warning.fix));
    }
    for failure in &batch.failed {
        print_to_stderr(&format!("error: {}", failure.error));
    }
    Ok(report::shrink::output(&batch))
}
