//! `agent`: one task, through the loop.

mod fit;
mod flags;
pub mod report;

use std::path::Path;

use optotype_base::error::{Result, reject};
use optotype_base::files::{MEGABYTE, read_text};
use serde_json::Value;

pub use self::flags::Arguments;
use super::policy::settings::PolicyName;
use super::rows::episodes::AgentSetup;
use super::rows::loading::load_episodes;
use super::runner::connector::RealConnector;
use super::runner::schedule::ScheduledTrial;
use super::runner::{Agenda, CallRules, PricedArm, TrialRunner};
use super::task::check_tasks;
use crate::device::Site;
use crate::editions::Edition;
use crate::options::{CostOptions, check_transport};
use crate::render::output::Output;
use crate::render::progress::note;
use crate::stack::delivery::Delivery;
use crate::store::destination::{Destination, RunSetup};
use crate::store::{Kind, RunFolder};

/// Gives the JSON that `calibrate` prints for a run folder.
pub type ScoreCalibration = fn(&Path) -> Result<Value>;

pub fn run(mut flags: Arguments, score: ScoreCalibration) -> anyhow::Result<Output> {
    let cost = flags.cost.options()?;
    let connector = RealConnector {
        access: &flags.device.access.options()?,
        transport: &flags.transport.options()?,
    };
    flags.rules.max_usd = cost.limits.max_usd;
    if let Some(run) = &flags.calibration {
        flags.scored = Some(read_calibration(run, score)?);
    }
    let folder = run_trial(&flags, &connector, &cost)?;
    Ok(report::output(&report::rescore(folder)?)?)
}

fn run_trial(
    flags: &Arguments,
    connector: &RealConnector<'_>,
    cost: &CostOptions,
) -> Result<RunFolder> {
    let destination = Destination::new(flags.out.as_deref(), "agent");
    let edition = destination.edition(|stored| flags.setup_like(stored));
    let task = flags.load_task(edition)?;
    let mut setup = flags.setup(&task, edition)?;
    check_transport(connector.transport, &[&setup.arm.model])?;
    check_tasks(&setup.arm, std::slice::from_ref(&task))?;
    if setup.arm.has(PolicyName::Rollback) && matches!(task.site, Site::Empty) {
        note(
            "A rollback restores the page and its storage, \
             and not what this site keeps on its server.",
        );
    }

    let arm = PricedArm {
        arm: setup.arm.clone(),
        prices: cost.prices,
    };
    let calls = CallRules {
        commands: None,
        edition,
        providers: &cost.providers,
        limits: cost.limits,
        attempts: connector.transport.attempts,
    };
    let screen = flags.screen_to_ask_for(&setup);
    let mut runner = TrialRunner::connect(connector, vec![arm], screen, &calls)?;
    if setup.arm.calibration.is_some() && runner.screen() != setup.screen {
        reject!(
            "--calibration needs the device's own screen; give --screen {}",
            runner.screen()
        );
    }
    setup.screen = runner.screen();
    confirm_fit(flags, &setup, &mut runner)?;
    runner.check_tasks(&[&task])?;

    let folder = destination.claim(&setup)?;
    let earlier = load_episodes(&folder)?.rows;
    let lost = earlier.iter().filter(|row| row.trial.outcome.is_lost());
    let agenda = Agenda {
        edition,
        tasks: &[task],
        rules: &setup.rules,
        trials: vec![ScheduledTrial {
            task: 0,
            repeat: 0,
            arm: 0,
        }],
        noise_seed: flags.seed,
        // A trial that ended in an error is tried once more each time the command is run.
        retries: lost.count(),
        reason_to_stop: &|_, _| None,
        early_stop: None,
    };
    runner.run(&folder, &agenda)?;
    Ok(folder)
}

impl RunSetup for AgentSetup {
    const KIND: Kind = Kind::Agent;

    fn edition(&self) -> Edition {
        self.edition
    }

    fn is_finished(&self, folder: &RunFolder) -> Result<bool> {
        let rows = load_episodes(folder)?.rows;
        Ok(rows.iter().any(|row| !row.trial.outcome.is_error()))
    }
}

/// The size of a server's image is measured, since it need not be the one asked for.
fn confirm_fit(flags: &Arguments, setup: &AgentSetup, runner: &mut TrialRunner<'_>) -> Result<()> {
    let Some(path) = setup.arm.path else {
        return Ok(());
    };
    let Some(fit) = flags.fit(&setup.arm, path, setup.screen)? else {
        return Ok(());
    };
    if !fit.names_its_origin {
        note("The calibration does not name its model and screen, so they are not checked.");
    }
    if setup.arm.delivery() != Delivery::Server {
        return Ok(());
    }
    match runner.captured_size()? {
        Some(sent) if sent != fit.sent => reject!(
            "the fit of --calibration was made at {}, but the server sends {sent}; \
                 run calibrate with this server and --max-edge",
            fit.sent
        ),
        Some(_) => {}
        None => note("The server sent no image, so the calibration's size is not checked."),
    }
    Ok(())
}

/// A folder is brought into the form of the saved JSON, so that both are read alike.
fn read_calibration(run: &Path, score: ScoreCalibration) -> Result<Value> {
    if run.is_dir() {
        return score(run);
    }
    Ok(serde_json::from_str(&read_text(run, 64 * MEGABYTE)?).unwrap_or_default())
}
