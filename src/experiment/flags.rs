//! `optotype experiment`

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::init::{init, init_gate};
use super::plan::loading::PlanChoice;
use super::power::{PowerArguments, power};
use super::register::{RegisterOptions, register};
use super::report;
use super::run::ExperimentOptions;
use crate::experiment;
use crate::findings::ci_files::CiFiles;
use crate::options::ModelChoice;
use crate::options::device_flags::AccessFlags;
use crate::options::flags::{CostFlags, TransportFlags};
use crate::render::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Write a plan that asks whether setting B is better than setting A
    Init {
        /// The file to write; one that exists is never overwritten
        #[arg(default_value = "plan.toml")]
        plan: PathBuf,
        /// Write a gate for your own agent on your own app instead: this branch against main
        #[arg(long)]
        gate: bool,
    },
    /// The chance that a paired test detects a difference
    Power(PowerArguments),
    /// Freeze a plan and all that it refers to, before running it
    Register(RegisterArguments),
    /// Run a plan, or resume it
    Run {
        #[command(flatten)]
        arguments: Box<RunArguments>,
        #[command(flatten)]
        ci: CiFiles,
    },
    /// Judge a run by its plan, from its rows alone
    Verdict {
        /// The run folder
        dir: PathBuf,
        #[command(flatten)]
        ci: CiFiles,
    },
}

#[derive(Args)]
#[command(after_help = "\
    optotype experiment register plan.toml --model openai/NAME\n\
    optotype experiment register plan.toml --amend")]
pub struct RegisterArguments {
    /// Replace the registration of a plan that has changed; verdicts will say that it was amended
    #[arg(long)]
    amend: bool,
    #[command(flatten)]
    plan: PlanFlags,
}

#[derive(Args)]
#[command(after_help = "\
    optotype experiment run plan.toml --exploratory --dry-run\n\
    optotype experiment run plan.toml --model openai/NAME --out runs/first\n\
    optotype experiment run gate.toml --junit gate.xml --markdown gate.md")]
pub struct RunArguments {
    /// The run folder; the same run resumes there, but a gate starts afresh [default: under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run without the registration, as for a pilot or a changed plan
    #[arg(long)]
    exploratory: bool,
    /// Show the trials, calls, time and cost that are left, with no key and no request
    #[arg(long, conflicts_with_all = ["junit", "markdown"])]
    dry_run: bool,
    /// Go on with a gate's unfinished run; only if nothing under test has changed since
    #[arg(long)]
    resume: bool,
    /// Have the arms' commands reach this API through optotype, which verifies what they send
    #[arg(long, value_name = "URL")]
    forward: Option<String>,
    #[command(flatten)]
    access: AccessFlags,
    #[command(flatten)]
    plan: PlanFlags,
    #[command(flatten)]
    cost: CostFlags,
}

#[derive(Args)]
struct PlanFlags {
    /// The plan's TOML file
    #[arg(help_heading = None::<&str>)]
    plan: PathBuf,
    #[command(flatten)]
    model: ModelChoice,
    #[command(flatten)]
    transport: TransportFlags,
}

impl PlanFlags {
    fn choice(self) -> anyhow::Result<PlanChoice> {
        Ok(PlanChoice {
            file: self.plan,
            model: self.model,
            transport: self.transport.options()?,
        })
    }
}

pub fn run(command: Command) -> anyhow::Result<Output> {
    match command {
        Command::Init { plan, gate: false } => Ok(init(&plan)?),
        Command::Init { plan, gate: true } => Ok(init_gate(&plan)?),
        Command::Power(arguments) => Ok(power(&arguments)?),
        Command::Register(arguments) => {
            let options = RegisterOptions {
                plan: arguments.plan.choice()?,
                amend: arguments.amend,
            };
            Ok(report::plan::registered(&register(&options)?))
        }
        Command::Run { arguments, ci } => ci.around("experiment", || run_plan(*arguments)),
        Command::Verdict { dir, ci } => ci.around("experiment", || {
            Ok(report::verdict::verdict(&experiment::verdict(&dir)?))
        }),
    }
}

fn run_plan(arguments: RunArguments) -> anyhow::Result<Output> {
    let options = ExperimentOptions {
        plan: arguments.plan.choice()?,
        exploratory: arguments.exploratory,
        out: arguments.out,
        resume: arguments.resume,
        access: arguments.access.options()?,
        cost: arguments.cost.options()?,
        forward: arguments.forward.as_deref().map(str::parse).transpose()?,
    };
    if arguments.dry_run {
        return Ok(report::dry_run::output(&experiment::dry_run(&options)?));
    }
    Ok(report::verdict::output(&experiment::run(&options)?)?)
}
