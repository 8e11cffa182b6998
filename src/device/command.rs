//! Runs a user's command, with no shell.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use optotype_base::error::{Error, Result};

use super::command_line::CommandLine;
use super::process::{Process, Tail};

const MOST_OUTPUT: usize = 128 << 20;

pub fn command_for(line: &CommandLine, folder: Option<&Path>) -> Command {
    // By itself Windows finds only an .exe, not npx.cmd, and looks from our folder.
    let found = cfg!(windows).then(|| line.program_from(folder.unwrap_or(Path::new("."))));
    let mut command = Command::new(found.flatten().unwrap_or(line.words()[0].as_str().into()));
    command.args(&line.words()[1..]);
    if let Some(folder) = folder {
        command.current_dir(folder);
    }
    command
}

/// Its stdout and the end of its stderr. A hang or a failure is an error that quotes the latter.
pub fn run_command(
    line: &CommandLine,
    folder: Option<&Path>,
    timeout: Duration,
) -> Result<(Vec<u8>, String)> {
    let (process, pipes) = Process::start(command_for(line, folder), None)?;
    drop(pipes.input);
    let output = Tail::of(pipes.output, MOST_OUTPUT);
    let problem = match process.wait(timeout) {
        Some(status) if status.success() => {
            let said = (output.bytes(), process.last_words());
            process.release();
            return Ok(said);
        }
        Some(status) => format!("failed ({status})"),
        None => format!(
            "did not finish in {} s (--tool-timeout) and was stopped",
            timeout.as_secs_f64()
        ),
    };
    Err(Error::Unavailable(format!(
        "`{line}` {problem}; {}",
        process.last_words()
    )))
}
