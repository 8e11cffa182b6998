//! `optotype shrink`

use std::io::{IsTerminal, stdout};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;

use super::report;
use super::workflow::{ShrinkOptions, ShrinkOutput, shrink};
use crate::options::flags::PathFlags;
use crate::render::output::Output;
use crate::render::terminal::{print_bytes, print_to_stderr};

#[derive(Args)]
#[command(after_help = "\
    optotype shrink shot.png --max-edge 1024 --quality 80 --out small.jpg\n\
    optotype shrink shots/*.png --path pillow-thumbnail --max-edge 1024 --out-dir small")]
pub struct Arguments {
    /// PNG, JPEG or WebP files; - is stdin
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// The file to write, for one input, whose extension sets the format; - is stdout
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

pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<Output> {
    let output = match arguments.out {
        Some(file) => ShrinkOutput::File(file),
        None => ShrinkOutput::Folder(arguments.out_dir.unwrap_or_default()),
    };
    if output.is_stdout() {
        ensure!(
            !json,
            "stdout cannot hold both the image and JSON; remove --json, or give --out a file"
        );
        ensure!(
            !stdout().is_terminal(),
            "an image would garble the terminal; pipe it, or give --out a file"
        );
    }
    let batch = shrink(&ShrinkOptions {
        inputs: arguments.inputs,
        output,
        threads: arguments.threads,
        path: arguments.path.choice(),
    })?;
    for warning in report::warnings(&batch) {
        print_to_stderr(&format!("warning: {} {}", warning.message, warning.fix));
    }
    for failure in &batch.failed {
        print_to_stderr(&format!("error: {}", failure.error));
    }
    for sent in batch.written.iter().flat_map(|file| &file.for_stdout) {
        print_bytes(sent.bytes());
    }
    Ok(report::output(&batch))
}
