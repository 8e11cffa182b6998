//! `optotype compare`

use std::path::PathBuf;

use clap::Args;

use super::report;
use super::workflow;
use super::workflow::{CompareOptions, SideChoice};
use crate::render::output::Output;

#[derive(Args)]
#[command(after_help = "\
    optotype compare before.jsonl after.jsonl\n\
    optotype compare runs/one runs/one --arm-a 512 --arm-b 1536")]
pub struct Arguments {
    /// A run folder; what Inspect, promptfoo or OSWorld wrote; or JSON Lines or CSV with task_id
    /// and passed
    a: PathBuf,
    /// The same tasks under the other condition
    b: PathBuf,
    /// The model whose rows to take from A, if it holds several
    #[arg(long, value_name = "NAME")]
    model_a: Option<String>,
    /// The model whose rows to take from B, if it holds several
    #[arg(long, value_name = "NAME")]
    model_b: Option<String>,
    /// The arm to take from A, or promptfoo's column [default: each arm, against B's of the
    /// same name]
    #[arg(long, value_name = "NAME")]
    arm_a: Option<String>,
    /// The arm to take from B, or promptfoo's column
    #[arg(long, value_name = "NAME")]
    arm_b: Option<String>,
    /// The score to take from Inspect's logs, if they hold several
    #[arg(long, value_name = "NAME")]
    scorer: Option<String>,
    /// The least score that is a pass, in Inspect's and OSWorld's results [default: 1]
    #[arg(long, value_name = "SCORE", value_parser = finite, allow_negative_numbers = true)]
    pass_at: Option<f64>,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    let score = text.parse().ok().filter(|score: &f64| score.is_finite());
    score.ok_or("write a number, such as 0.5")
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let options = CompareOptions {
        a: SideChoice {
            path: arguments.a,
            model: arguments.model_a,
            arm: arguments.arm_a,
        },
        b: SideChoice {
            path: arguments.b,
            model: arguments.model_b,
            arm: arguments.arm_b,
        },
        scorer: arguments.scorer,
        pass_at: arguments.pass_at,
    };
    let comparison = workflow::run(&options)?;
    Ok(report::output(
        &comparison,
        [&options.a.path, &options.b.path],
    ))
}
