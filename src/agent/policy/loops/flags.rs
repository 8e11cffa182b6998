//! `optotype loops`

use std::path::PathBuf;

use clap::Args;

use super::report;
use super::workflow;
use crate::render::output::Output;

#[derive(Args)]
pub struct Arguments {
    /// A run folder, its trials.jsonl, or phoneshell's audit.jsonl
    log: PathBuf,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    Ok(report::output(&workflow::run(&arguments.log)?))
}
