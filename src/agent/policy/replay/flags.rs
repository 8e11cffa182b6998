//! `optotype replay`

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::report;
use super::workflow;
use super::workflow::ReplayOptions;
use crate::options::flags::{CostFlags, TransportFlags};
use crate::render::output::Output;

#[derive(Args)]
#[command(after_help = "\
    optotype replay runs/stuck --policy notice,r3 --max-calls 100")]
pub struct Arguments {
    /// A run of `agent` or `experiment`; its own model is asked
    run: PathBuf,
    /// The policies to try beside none
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "notice,selective-reset,reset,r3"
    )]
    policy: Vec<String>,
    /// Calls for each state and policy; more than one suits only a model that samples
    #[arg(long, default_value_t = 1, value_name = "N")]
    #[arg(value_parser = value_parser!(u8).range(1..=100))]
    samples: u8,
    /// The run folder; the same replay resumes there [default: under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    transport: TransportFlags,
    #[command(flatten)]
    cost: CostFlags,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let options = ReplayOptions {
        source: arguments.run,
        policies: arguments.policy,
        samples: arguments.samples.into(),
        out: arguments.out,
        transport: arguments.transport.options()?,
        cost: arguments.cost.options()?,
    };
    Ok(report::output(&workflow::run(&options)?)?)
}
