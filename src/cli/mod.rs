//! The command line. Each command parses, constructs, calls and returns what to print.

mod agent;
mod bench;
mod calibrate;
mod check;
mod ci;
mod compare;
mod devices;
mod experiment;
mod inspect;
mod listen;
mod loops;
mod options;
mod render;
mod replay;
mod shrink;
mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use optotype_base::error::Error;
use serde_json::Value;

use self::terminal::{print_json, print_text, print_to_stderr};
use crate::device::end_all_processes;
use crate::report;
use crate::report::{Output, Status};
use crate::run::presets::presets;
use crate::run::rescore::rescore;

/// An eye exam for screenshot-driven agents.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 clean, 1 a fault or a failed gate, 2 bad usage or input, 3 inconclusive."
)]
struct Arguments {
    /// Print one JSON object on stdout
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find the cheapest screenshot setting at which a model still reads and points
    Calibrate(Box<calibrate::Arguments>),
    /// Screenshot and click a chart through your own tool, and name the stage that is at fault
    Check(Box<check::Arguments>),
    /// Stand in for a model's API, and report what your agent really sends
    Listen(listen::Arguments),
    /// Draw one chart
    Render(render::Arguments),
    /// Measure what happened to a chart, from its image alone
    Inspect(inspect::Arguments),
    /// Resize and encode screenshots as a model is sent them
    Shrink(shrink::Arguments),
    /// Time each filter, size and quality, beside the smallest text that it leaves readable
    Bench(bench::Arguments),
    /// Run one task through the agent loop
    Agent(Box<agent::Arguments>),
    /// Plan, register, run and judge a paired experiment
    #[command(subcommand)]
    Experiment(Box<experiment::Command>),
    /// Compare two sets of paired results: our own runs, or files from any harness
    Compare(compare::Arguments),
    /// Count repeated actions in a run's trials, or in phoneshell's audit.jsonl
    Loops(loops::Arguments),
    /// From a run's stuck states, measure how often each policy proposes the same action again
    Replay(Box<replay::Arguments>),
    /// Score a run folder again and rebuild its report.html, without the model
    Report {
        /// The run folder
        dir: PathBuf,
    },
    /// List the built-in screens, specs, paths, servers, task suites and provider rules
    Presets,
}

fn dispatch(Arguments { json, command }: Arguments) -> anyhow::Result<Output> {
    match command {
        Command::Calibrate(arguments) => calibrate::run(*arguments, json),
        Command::Check(arguments) => check::run(*arguments),
        Command::Listen(arguments) => Ok(Output::new(
            &Value::Null,
            String::new(),
            listen::run(arguments, json)?,
        )),
        Command::Render(arguments) => render::run(arguments),
        Command::Inspect(arguments) => inspect::run(arguments),
        Command::Shrink(arguments) => shrink::run(arguments),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Agent(arguments) => agent::run(*arguments),
        Command::Experiment(command) => experiment::run(*command),
        Command::Compare(arguments) => compare::run(arguments),
        Command::Loops(arguments) => loops::run(arguments),
        Command::Replay(arguments) => replay::run(*arguments),
        Command::Report { dir } => Ok(report::rescored::output(&rescore(&dir)?)?),
        Command::Presets => Ok(report::presets::output(&presets()?)),
    }
}

/// Runs the `optotype` command with this process's arguments.
pub fn run_command_line() -> ExitCode {
    // A host program may have its own handler, which is then left in place.
    let _ = ctrlc::set_handler(on_interrupt);
    // Read by hand, since a usage error must be JSON too.
    let json = std::env::args_os()
        .take_while(|argument| argument != "--")
        .any(|argument| argument == "--json");
    let output = match Arguments::try_parse() {
        Ok(arguments) => dispatch(arguments).unwrap_or_else(|error| failed(&error)),
        Err(usage) if json && usage.use_stderr() => refused(&usage.to_string(), Status::BadInput),
        Err(usage) => usage.exit(),
    };
    if json && !output.json.is_null() {
        print_json(&output.json);
    } else if !output.text.is_empty() {
        print_text(&output.text);
    }
    ExitCode::from(output.status as u8)
}

/// Rows are on disk as soon as they are finished, so only other programs have to be seen to.
fn on_interrupt() {
    print_to_stderr(
        "\nInterrupted. A run keeps its finished trials, and the same command resumes it.",
    );
    let _no_drafts = optotype_base::files::WRITING.write();
    end_all_processes(|| std::process::exit(130));
}

fn failed(error: &anyhow::Error) -> Output {
    let status = match error.downcast_ref() {
        Some(Error::Unavailable(_)) => Status::Inconclusive,
        _ => Status::BadInput,
    };
    refused(&format!("error: {error}"), status)
}

fn refused(message: &str, status: Status) -> Output {
    print_to_stderr(message);
    Output::failure(message, status)
}
