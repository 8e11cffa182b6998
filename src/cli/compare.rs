//! `optotype compare`

use std::path::PathBuf;

use clap::Args;

use crate::analysis::comparison::Comparison;
use crate::record::foreign;
use crate::report::{self, Output};

#[derive(Args)]
pub struct Arguments {
    /// JSON Lines or CSV with task_id and passed
    a: PathBuf,
    /// The same tasks under the other condition
    b: PathBuf,
    /// The model whose rows to take from A, if it holds several
    #[arg(long, value_name = "NAME")]
    model_a: Option<String>,
    /// The model whose rows to take from B, if it holds several
    #[arg(long, value_name = "NAME")]
    model_b: Option<String>,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let (a, b) = (
        foreign::read(&arguments.a, arguments.model_a.as_deref())?,
        foreign::read(&arguments.b, arguments.model_b.as_deref())?,
    );
    Ok(report::comparison::output(&Comparison::of(&a, &b)?, [&arguments.a, &arguments.b]))
}
