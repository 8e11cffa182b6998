//! `optotype experiment`

mod power;
mod register;
mod run;

use std::path::PathBuf;

use anyhow::ensure;
use clap::{Args, Subcommand};

use crate::cli::options::{ModelFlags, TransportFlags};
use crate::model::Transport;
use crate::report;
use crate::report::Output;
use crate::schema::registration::{Frozen, Registration};
use crate::store::{Kind, RunFolder};
use crate::task::Task;

#[derive(Subcommand)]
pub enum Command {
    /// The chance that a paired test detects a difference
    Power(power::Arguments),
    /// Freeze a plan and all that it refers to, before running it
    Register(register::Arguments),
    /// Run a plan, or resume it
    Run(run::Arguments),
    /// Judge a run by its plan, from its rows alone
    Verdict {
        /// The run folder
        dir: PathBuf,
    },
}

pub fn run(command: Command) -> anyhow::Result<Output> {
    match command {
        Command::Power(arguments) => power::run(arguments),
        Command::Register(arguments) => register::run(arguments),
        Command::Run(arguments) => run::run(arguments),
        Command::Verdict { dir } => {
            let folder = RunFolder::read(&dir)?;
            ensure!(
                folder.kind() == Kind::Experiment,
                "{} is from `{}` and has no verdict; use `optotype report`",
                dir.display(),
                folder.kind()
            );
            Ok(report::experiment::verdict(&folder)?)
        }
    }
}

#[derive(Args)]
struct PlanFlags {
    /// The plan's TOML file
    plan: PathBuf,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    transport: TransportFlags,
}

/// A plan as it would be run now.
struct Loaded {
    frozen: Frozen,
    tasks: Vec<Task>,
    transport: Transport,
    /// The flags name another model, or other settings for it, than the plan does.
    overridden: bool,
    /// Where its registration is, or would be.
    registration: PathBuf,
}

impl PlanFlags {
    fn load(&self) -> anyhow::Result<Loaded> {
        let (mut plan, tasks) =
            crate::run::plan::load(&self.plan, crate::editions::Edition::newest())?;
        let model = self.model.over(&plan.model)?;
        let (overridden, before) = (
            model != plan.model,
            plan.arms(crate::editions::Edition::newest())?,
        );
        let registration = Registration::path(&self.plan, overridden.then_some(&model.name));
        plan.model = model;
        let arms = plan.arms(crate::editions::Edition::newest())?;
        ensure!(
            !overridden || arms != before,
            "every arm of this plan names its own model, so the model flags would change nothing; remove them"
        );
        let transport = self
            .transport
            .transport(arms.iter().map(|arm| &arm.model))?;
        Ok(Loaded {
            frozen: crate::run::plan::freeze(
                plan,
                &tasks,
                &transport,
                crate::editions::Edition::newest(),
            )?,
            tasks,
            transport,
            overridden,
            registration,
        })
    }
}
