//! `optotype exam mcp`: an MCP server through which an agent or a chat client takes the exam itself.

mod analysis;
mod findings;
mod http;
mod protocol;
mod question;
mod queued;
mod receipt;
pub mod report;
mod rows;
mod sight;
mod sitting;
mod stdio;
mod transcript;
mod turn;

use std::path::PathBuf;

use clap::Args;
use serde_json::Value;

use self::protocol::Source;
use crate::render::output::{Output, Status};

#[derive(Args)]
#[command(after_help = "optotype exam mcp
optotype exam mcp --http 8765 --runs exams
optotype exam mcp queue")]
pub struct Arguments {
    /// Serve the questions of a run with `--model exam:DIR`, in place of the built-in exam
    dir: Option<PathBuf>,
    /// Serve Streamable HTTP at http://127.0.0.1:PORT/mcp in place of stdio; 0 takes a free port
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
    /// Where each exam's run folder goes [default: runs, or the temporary folder if that fails]
    #[arg(long, value_name = "DIR", conflicts_with = "dir")]
    runs: Option<PathBuf>,
    /// Draw the same charts in every exam, to test a client with a script [default: new charts]
    #[arg(long, conflicts_with = "dir")]
    seed: Option<u64>,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let source = match arguments.dir {
        Some(dir) => Source::Queue(dir),
        None => Source::BuiltIn {
            runs: arguments.runs,
            seed: arguments.seed,
        },
    };
    match arguments.http {
        Some(port) => http::serve(source, port)?,
        None => stdio::serve(source)?,
    }
    // Stdout belongs to the protocol.
    Ok(Output::new(&Value::Null, String::new(), Status::Clean))
}
