//! `optotype experiment run`

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use clap::Args;
use optotype_base::error::{AtPath, Result};
use optotype_base::files::{folder_of, sha256};

use crate::analysis::treatment::violation;
use crate::analysis::verdict::{Standing, Verdict};
use crate::cli::devices::AccessFlags;
use crate::cli::experiment::{Loaded, PlanFlags};
use crate::cli::options::CostFlags;
use crate::report;
use crate::report::Output;
use crate::run::default_folder;
use crate::run::episodes::{Rig, Work, schedule};
use crate::schema::cost::Limits;
use crate::schema::episodes::{Event, ExperimentSetup};
use crate::schema::registration::{PlanAttempt, Registration};
use crate::store::{EVENTS, Journal, Kind, RunFolder, load_episodes, read_rows};

#[derive(Args)]
pub struct Arguments {
    /// The run folder; the same run resumes there, and another is refused [default: under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run without the registration, as for a pilot or a changed plan
    #[arg(long)]
    exploratory: bool,
    #[command(flatten)]
    reach: AccessFlags,
    #[command(flatten)]
    flags: PlanFlags,
    #[command(flatten)]
    cost: CostFlags,
}

pub fn run(
    Arguments {
        out,
        exploratory,
        reach,
        flags,
        cost,
    }: Arguments,
) -> anyhow::Result<Output> {
    let Loaded {
        frozen,
        tasks,
        transport,
        registration,
        ..
    } = flags.load()?;
    let registration = if exploratory {
        None
    } else {
        Registration::read(&registration)?
    };
    let changes = match (
        &registration,
        Registration::read(&Registration::path(&flags.plan, None)),
    ) {
        (Some(registration), _) => registration.changes(&frozen)?,
        (None, Ok(Some(original))) if !exploratory => {
            original.changes_but_for_the_model(&frozen)?
        }
        (None, _) => Vec::new(),
    };
    ensure!(
        changes.is_empty(),
        "the plan has changed since it was registered:\n  {}\nUndo the change, register again with --amend, or pass --exploratory.",
        changes.join("\n  ")
    );
    if let Some([a, b]) = frozen.identical_arms() {
        bail!("arms {a} and {b} would deliver the same image on this screen; change a size limit");
    }
    let name = flags
        .plan
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let setup = ExperimentSetup {
        plan: name,
        registration: registration.map(|registration| registration.stamp),
        frozen,
    };
    let (frozen, plan) = (&setup.frozen, &setup.frozen.plan);
    if setup.registration.is_none() {
        eprintln!("No registration covers this run, so it is exploratory.");
    }

    let given = cost.limits();
    let limits = Limits {
        max_calls: given.max_calls.or(plan.budget.max_calls),
        max_usd: given.max_usd.or(plan.budget.max_usd),
    };
    let arms: Vec<_> = frozen
        .arms
        .iter()
        .zip(&plan.arm)
        .map(|(arm, written)| (arm.settings.clone(), written.prices.or(cost.prices())))
        .collect();
    for (arm, prices) in &arms {
        Limits {
            max_calls: None,
            max_usd: plan.rules.max_usd,
        }
        .check(crate::model::Caller::prices_for(&arm.model, *prices))?;
    }
    let rig = Rig::new(
        arms,
        Some(plan.screen),
        reach.options()?,
        &transport,
        &cost.rules()?,
        limits,
    )?;
    let is_finished = |folder: &RunFolder| {
        Ok(Verdict::of(&setup, &load_episodes(folder)?).status != Standing::Unfinished)
    };
    let stem = flags.plan.file_stem().unwrap_or_default().to_string_lossy()
        + if setup.registration.is_none() {
            "-exploratory"
        } else {
            ""
        };
    let folder = RunFolder::claim(
        &out.unwrap_or_else(|| default_folder(&stem, &setup, is_finished)),
        Kind::Experiment,
        &setup,
    )?;

    log_attempt(&flags.plan, &folder, &setup, None)?;
    let strata: Vec<&str> = frozen
        .tasks
        .iter()
        .map(|task| task.stratum.as_str())
        .collect();
    let work = Work {
        edition: frozen.edition,
        tasks: &tasks,
        rules: &plan.rules,
        slots: schedule(&strata, plan.repeats, frozen.arms.len(), plan.seed),
        seed: plan.seed,
        retries: plan.incomplete_pairs.retries(),
        // After one failed treatment check there can be no verdict, so nothing more is spent.
        objection: &|episodes, row| violation(frozen, episodes, row),
    };
    rig.run(&folder, &work)?;
    log_attempt(
        &flags.plan,
        &folder,
        &setup,
        Some(Verdict::of(&setup, &load_episodes(&folder)?).outcome()),
    )?;
    Ok(report::experiment::build(&folder)?)
}

/// Notes this run in the ledger beside the plan, and the ledger in this run.
fn log_attempt(
    plan: &Path,
    folder: &RunFolder,
    setup: &ExperimentSetup,
    outcome: Option<String>,
) -> Result<()> {
    let (ledger, here) = (
        PlanAttempt::ledger(plan),
        folder.path.canonicalize().at(&folder.path)?,
    );
    let attempt = PlanAttempt {
        format: 1,
        id: sha256(here.as_os_str().as_encoded_bytes())[..12].to_owned(),
        started: folder.created().into(),
        run: here
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        plan_hash: setup
            .registration
            .as_ref()
            .map_or_else(|| setup.frozen.hash(), |stamp| stamp.hash.clone()),
        model: setup.frozen.plan.model.name.clone(),
        exploratory: setup.registration.is_none(),
        outcome,
    };
    if let Err(error) = Journal::open(ledger.clone()).and_then(|journal| journal.append(&attempt)) {
        eprintln!("Later verdicts will not know of this attempt: {error}");
    }
    let absolute = folder_of(&ledger)
        .canonicalize()
        .at(plan)?
        .join(ledger.file_name().unwrap_or_default());
    let shared = here
        .components()
        .zip(absolute.components())
        .take_while(|(a, b)| a == b)
        .count();
    let relative: PathBuf = here
        .components()
        .skip(shared)
        .map(|_| std::path::Component::ParentDir)
        .chain(absolute.components().skip(shared))
        .collect();
    let known = [read_rows(&ledger)?, vec![attempt]].concat();
    folder.journal(EVENTS)?.append(&Event::Attempts {
        ledger: relative.to_string_lossy().into_owned(),
        known,
    })
}
