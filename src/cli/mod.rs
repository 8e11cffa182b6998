//! The command line. Each command parses, constructs, calls and returns what to print.

mod ending;
mod help;
mod next_step;
mod outputs;
mod presets;
mod rescore;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use optotype_base::console::steers;
use optotype_base::error::Error;
use serde_json::Value;

use self::ending::TidyEnding;
use self::rescore::rescore;
use crate::agent::policy::{loops, replay};
use crate::findings::allow::AllowFlag;
use crate::findings::explain;
use crate::images::{bench, charts, shrink};
use crate::render::output::{Output, Status};
use crate::render::terminal::{
    print_help, print_json, print_text, print_to_stderr, stdout_failure,
};
use crate::store::RunFolder;
use crate::{agent, calibrate, check, compare, exam, experiment, listen};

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
    Calibrate(Box<calibrate::flags::Arguments>),
    /// Screenshot and click a chart through your own tool, and name the stage that is at fault
    Check(Box<check::flags::Arguments>),
    /// Run your agent against a stand-in API, and report what it sends and where it clicks
    Listen(Box<listen::flags::Arguments>),
    /// Plan, register, run and judge a paired experiment
    #[command(subcommand)]
    Experiment(Box<experiment::flags::Command>),
    /// Let an agent or a chat client take the exam itself
    #[command(subcommand)]
    Exam(exam::flags::Command),
    /// Compare two sets of paired results: our own runs, or files from any harness
    Compare(compare::Arguments),
    /// Resize and encode screenshots as a model is sent them
    Shrink(shrink::Arguments),
    /// Time each filter, size and quality, beside the smallest text that the pixel observer reads
    Bench(bench::Arguments),
    /// Run one task through the agent loop
    Agent(Box<agent::command::Arguments>),
    /// Draw one chart
    Render(charts::render::Arguments),
    /// Measure what happened to a chart, from its image alone
    Inspect(charts::inspect::Arguments),
    /// Count repeated actions in a run's trials, or in phoneshell's audit.jsonl
    Loops(loops::Arguments),
    /// From a run's stuck states, measure how often each policy proposes the same action again
    Replay(Box<replay::Arguments>),
    /// Score a run folder again and rebuild its report.html, without the model
    Report {
        /// The run folder
        dir: PathBuf,
        #[command(flatten)]
        allow: AllowFlag,
    },
    /// Say what a finding means, and what to do about it
    Explain(explain::Arguments),
    /// List the built-in screens, specs, paths, servers, task suites and provider rules
    Presets,
}

fn dispatch(Arguments { json, command }: Arguments) -> anyhow::Result<Output> {
    match command {
        Command::Calibrate(arguments) => calibrate::flags::run(*arguments, json),
        Command::Check(arguments) => check::flags::run(*arguments),
        Command::Listen(arguments) => listen::flags::run(*arguments, json),
        Command::Render(arguments) => charts::render::run(arguments),
        Command::Inspect(arguments) => charts::inspect::run(arguments),
        Command::Shrink(arguments) => Ok(shrink::run(&arguments, json)?),
        Command::Bench(arguments) => Ok(bench::run(&arguments)?),
        Command::Agent(arguments) => agent::command::run(*arguments, calibrate::scored_json),
        Command::Experiment(command) => experiment::flags::run(*command),
        Command::Exam(command) => exam::flags::run(command),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Loops(arguments) => loops::run(arguments),
        Command::Replay(arguments) => replay::run(*arguments),
        Command::Report { dir, allow } => Ok(rescore(&dir, &allow.standard())?),
        Command::Explain(arguments) => Ok(explain::run(&arguments)?),
        Command::Presets => Ok(presets::run()?),
    }
}

/// What Unix gives the main thread, and our limits on nesting assume. Windows gives an eighth.
const STACK_BYTES: usize = 8 << 20;

/// Runs the `optotype` command with this process's arguments.
pub fn run_command_line() -> ExitCode {
    ExitCode::from(run_words(&Vec::from_iter(std::env::args_os())))
}

/// Gives the exit status.
pub fn run_words(words: &[OsString]) -> u8 {
    if cfg!(unix) {
        return run_and_print(words);
    }
    std::thread::scope(|scope| {
        let roomy = std::thread::Builder::new().stack_size(STACK_BYTES);
        let running = roomy.spawn_scoped(scope, || run_and_print(words));
        let status = running.expect("a thread can start").join();
        status.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn run_and_print(words: &[OsString]) -> u8 {
    let _ending = TidyEnding::arrange();
    // Read by hand, since a usage error must be JSON too.
    let json = words
        .iter()
        .take_while(|&word| word != "--")
        .any(|word| word == "--json");
    let parsed = help::shortened(Arguments::command())
        .try_get_matches_from(words)
        .and_then(|flags| Ok((Arguments::from_arg_matches(&flags)?, flags)));
    let is_rescoring =
        matches!(&parsed, Ok((it, _)) if matches!(it.command, Command::Report { .. }));
    let output = match parsed {
        Ok((arguments, flags)) => outputs::keep_apart_from_inputs(&flags)
            .map_err(anyhow::Error::from)
            .and_then(|()| dispatch(arguments))
            .unwrap_or_else(|error| failed(&error)),
        Err(usage) => explained(&usage, words),
    };
    if json && !output.json.is_null() {
        print_json(&output.json);
    } else if !output.text.is_empty() {
        print_text(&output.text);
        if let Some(next) = &output.next {
            let text = next_step::text(next, (!is_rescoring).then_some(words));
            print_text(&format!("\n{text}"));
        }
    }
    if let Some(cause) = stdout_failure() {
        print_to_stderr(&format!(
            "error: the result could not be written to stdout ({cause}); send it somewhere else"
        ));
        return Status::BadInput as u8;
    }
    if let Some(run) = &output.run {
        RunFolder::mark_reported(run);
    }
    output.status as u8
}

/// Prints the help that was asked for, or what is wrong with the arguments.
fn explained(usage: &clap::Error, words: &[OsString]) -> Output {
    if !usage.use_stderr() {
        print_help(usage);
        return Output::new(&Value::Null, String::new(), Status::Clean);
    }
    // The parser quotes an argument as it is.
    if words
        .iter()
        .any(|word| word.to_string_lossy().contains(steers))
    {
        return refused(&usage.to_string(), Status::BadInput);
    }
    let _ = usage.print();
    Output::failure(&usage.to_string(), Status::BadInput)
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
