//! `optotype loops`

use std::path::PathBuf;

use clap::Args;

use crate::render::output::Output;
use crate::run::loops;

#[derive(Args)]
pub struct Arguments {
    /// A run folder, its trials.jsonl, or phoneshell's audit.jsonl
    log: PathBuf,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    Ok(crate::report::loops::output(&loops::run(&arguments.log)?))
}
