//! `optotype exam`

use std::path::PathBuf;
use std::time::Duration;

use clap::Subcommand;

use super::{mcp, queue};
use crate::render::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Serve the eye exam to an agent or a chat client, as an MCP server
    Mcp(mcp::Arguments),
    /// Wait for the next question of a run with --model exam:DIR
    Next {
        /// The queue's folder
        dir: PathBuf,
        /// Give up after this long, with exit status 3 [default: wait until the run ends]
        #[arg(long, value_name = "SECONDS")]
        wait: Option<u64>,
        /// Your model's name, which reports show as self-reported
        #[arg(long = "as", value_name = "MODEL")]
        model: Option<String>,
    },
    /// Answer a question that `exam next` gave
    Answer {
        /// The queue's folder
        dir: PathBuf,
        /// The question's id
        id: String,
        /// The answer, or - to read it from stdin
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
}

pub fn run(command: Command) -> anyhow::Result<Output> {
    Ok(match command {
        Command::Mcp(arguments) => mcp::run(arguments)?,
        Command::Next { dir, wait, model } => {
            let patience = wait.map_or(Duration::MAX, Duration::from_secs);
            queue::next(&dir, patience, model.as_deref())?
        }
        Command::Answer { dir, id, text } => queue::answer(&dir, &id, &text)?,
    })
}
