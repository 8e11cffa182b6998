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
mod presets;
mod render;
mod replay;
mod shrink;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use optotype_base::error::Error;
use serde_json::{Value, json};

use crate::device::end_all_processes;
use crate::report;
use crate::report::{Output, Status};
use crate::store::RunFolder;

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
        Command::Report { dir } => Ok(report::rebuild(&RunFolder::read(&dir)?)?),
        Command::Presets => presets::run(),
    }
}

/// Runs the `optotype` command with this process's arguments.
pub fn run_command_line() -> ExitCode {
    // Rows are on disk as soon as they are finished, so an interrupt has only other programs to see to.
    let _ = ctrlc::set_handler(|| {
        eprintln!(
            "\nInterrupted. A run keeps its finished trials, and the same command resumes it."
        );
        let _no_drafts = optotype_base::files::WRITING.write();
        end_all_processes(|| std::process::exit(130));
    });
    let json = std::env::args_os()
        .take_while(|argument| argument != "--")
        .any(|argument| argument == "--json");
    let failed = |message: String, status: Status| {
        eprintln!("{}", printable(&message));
        Output::new(&json!({"error": message}), String::new(), status)
    };
    let output = match Arguments::try_parse().map(dispatch) {
        Ok(Ok(output)) => output,
        Ok(Err(error)) => {
            let unavailable = matches!(error.downcast_ref(), Some(Error::Unavailable(_)));
            failed(
                format!("error: {error}"),
                if unavailable {
                    Status::Inconclusive
                } else {
                    Status::BadInput
                },
            )
        }
        Err(usage) if json && usage.use_stderr() => failed(usage.to_string(), Status::BadInput),
        Err(usage) => usage.exit(),
    };
    if json && !output.json.is_null() {
        print(&with_format(&output.json));
    } else if !output.text.is_empty() {
        print(&printable(&output.text));
    }
    ExitCode::from(output.status as u8)
}

fn with_format(json: &Value) -> String {
    let mut object = serde_json::Map::from_iter([("format".to_owned(), 1.into())]);
    object.extend(json.as_object().cloned().unwrap_or_default());
    json!(object).to_string()
}

/// A closed pipe is the reader's choice, and no reason to panic.
fn print(text: &str) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// Keeps a model's or a file's text from steering the terminal.
fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() && c != '\n' && c != '\t',
        "\u{fffd}",
    )
}
