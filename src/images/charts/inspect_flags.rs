//! `optotype inspect`

use std::path::PathBuf;

use clap::Args;

use super::report;
use super::workflow::inspect_file;
use crate::findings::allow::AllowFlag;
use crate::render::output::Output;

#[derive(Args)]
#[command(after_help = "\
    optotype inspect sent.jpg --allow bars")]
pub struct Arguments {
    /// A PNG, JPEG or WebP that shows a chart
    image: PathBuf,
    /// The chart's spec, if it is not a built-in one
    #[arg(long, value_name = "FILE")]
    spec: Option<String>,
    #[command(flatten)]
    allow: AllowFlag,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let seen = inspect_file(&arguments.image, arguments.spec.as_deref())?;
    Ok(report::inspected(&seen, &arguments.allow.standard()))
}
