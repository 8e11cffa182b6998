//! `optotype compare`

use std::path::PathBuf;

use clap::Args;

use crate::report::{self, Output};
use crate::run::compare::{self, CompareOptions, SideChoice};

#[derive(Args)]
pub struct Arguments {
    /// A run folder, or JSON Lines or CSV with task_id and passed
    a: PathBuf,
    /// The same tasks under the other condition
    b: PathBuf,
    /// The model whose rows to take from A, if it holds several
    #[arg(long, value_name = "NAME")]
    model_a: Option<String>,
    /// The model whose rows to take from B, if it holds several
    #[arg(long, value_name = "NAME")]
    model_b: Option<String>,
    /// The arm to take from run A [default: each arm, against B's of the same name]
    #[arg(long, value_name = "NAME")]
    arm_a: Option<String>,
    /// The arm to take from run B
    #[arg(long, value_name = "NAME")]
    arm_b: Option<String>,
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
    };
    Ok(report::comparison::output(&compare::run(&options)?))
}
