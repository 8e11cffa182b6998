//! The `agent` workflow: one task, through the loop.

use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Error, Result, reject};
use optotype_base::files::{MEGABYTE, read_text};
use optotype_base::finding::Finding;
use optotype_chart::screen::Screen;
use optotype_image::ImagePath;
use serde_json::Value;

use super::fit::{Fit, Pointer};
use crate::agent::arm::{Arm, Protocol, WrittenRules};
use crate::agent::endpoints::{FailedAt, failed_at};
use crate::agent::policy::noise::Noise;
use crate::agent::policy::settings::{PolicyName, parse_policies};
use crate::agent::rows::episodes::AgentSetup;
use crate::agent::rows::loading::load_episodes;
use crate::agent::rows::trial::Trial;
use crate::agent::runner::connector::{Connector, RealConnector};
use crate::agent::runner::schedule::ScheduledTrial;
use crate::agent::runner::{Agenda, CallRules, PricedArm, TrialRunner};
use crate::agent::task::definition::Definition;
use crate::agent::task::{Task, check_tasks};
use crate::agent::{task, thinking};
use crate::device::spec::Capture;
use crate::device::{DeviceAccess, Site};
use crate::editions::Edition;
use crate::model::Transport;
use crate::options::{
    CostOptions, DeviceChoice, ModelChoice, PathChoice, check_transport, only_setting,
};
use crate::render::progress::note;
use crate::stack::delivery::Delivery;
use crate::store::destination::{Destination, RunSetup};
use crate::store::{Kind, RunFolder};

/// Gives the JSON that `calibrate` prints for a run folder.
pub type ScoreCalibration = fn(&Path) -> Result<Value>;

pub struct AgentOptions {
    pub task: TaskChoice,
    pub screen: Option<Screen>,
    pub rules: WrittenRules,
    pub boxes: bool,
    pub screenshot_only: bool,
    pub no_image: bool,
    pub protocol: Option<Protocol>,
    /// Each as in `r3:after=3`.
    pub policies: Vec<String>,
    /// As in `popup=0.2,delay`.
    pub noise: Option<String>,
    pub noise_seed: u64,
    /// A `calibrate` run's folder, or its saved JSON.
    pub calibration: Option<PathBuf>,
    pub score_calibration: ScoreCalibration,
    pub out: Option<PathBuf>,
    pub device: DeviceChoice,
    pub access: DeviceAccess,
    pub path: PathChoice,
    pub model: ModelChoice,
    pub transport: Transport,
    pub cost: CostOptions,
}

pub enum TaskChoice {
    /// A task file or a built-in suite, and which of its tasks if it holds several.
    Listed { file: String, id: Option<String> },
    /// A page of the user's own, with no checks.
    Page { url: String, instruction: String },
}

pub struct AgentResult {
    pub folder: RunFolder,
    pub setup: AgentSetup,
    pub device_name: String,
    /// The run's last.
    pub trial: Trial,
    pub failed_at: Option<FailedAt>,
    pub findings: Vec<Finding>,
}

pub fn run(options: &AgentOptions) -> Result<AgentResult> {
    let connector = RealConnector {
        transport: &options.transport,
        access: &options.access,
    };
    let destination = Destination::new(options.out.as_deref(), "agent");
    let edition = destination.edition(|stored| options.setup_like(stored));
    let task = options.task.load(edition)?;
    let mut setup = options.setup(&task, edition)?;
    check_transport(&options.transport, &[&setup.arm.model])?;
    check_tasks(&setup.arm, std::slice::from_ref(&task))?;
    if setup.arm.has(PolicyName::Rollback) && matches!(task.site, Site::Empty) {
        note(
            "A rollback restores the page and its storage, \
             and not what this site keeps on its server.",
        );
    }

    let mut runner = options.connect(&connector, &setup)?;
    if setup.arm.calibration.is_some() && runner.screen() != setup.screen {
        reject!(
            "--calibration needs the device's own screen; give --screen {}",
            runner.screen()
        );
    }
    setup.screen = runner.screen();
    options.confirm_fit(&setup, &mut runner)?;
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
        noise_seed: options.noise_seed,
        // A trial that ended in an error is tried once more each time the command is run.
        retries: lost.count(),
        reason_to_stop: &|_, _| None,
    };
    runner.run(&folder, &agenda)?;
    rescore(folder)
}

/// The result of a stored run, from its rows alone.
pub fn rescore(folder: RunFolder) -> Result<AgentResult> {
    let setup: AgentSetup = folder.setup()?;
    let mut episodes = load_episodes(&folder)?;
    let Some(last) = episodes.rows.pop() else {
        return Err(Error::Unavailable(
            "this run was interrupted before its trial ended; run it again".into(),
        ));
    };
    let needs_pixels = !setup.task.pixels_only.is_empty();
    Ok(AgentResult {
        folder,
        setup,
        device_name: episodes.browser,
        failed_at: failed_at(&last.trial, needs_pixels),
        findings: Vec::from_iter(thinking::dropped_in_trial(&last.trial)),
        trial: last.trial,
    })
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

impl AgentOptions {
    /// Its screen is the one expected. A phone or a server may turn out to have another.
    fn setup(&self, task: &Task, edition: Edition) -> Result<AgentSetup> {
        let screen = self.screen.unwrap_or(edition.default_screen());
        let arm = self.arm(screen, edition)?;
        let rules = self.rules.clone().completed(edition);
        rules.validate()?;
        Ok(AgentSetup {
            edition,
            screen,
            seed: arm.noise.is_some().then_some(self.noise_seed),
            arm,
            rules,
            task: task.definition.clone(),
        })
    }

    /// The setup in a stored run's edition, taking a device's own screen to be the same as then.
    fn setup_like(&self, stored: &AgentSetup) -> Result<AgentSetup> {
        let task = self.task.load(stored.edition)?;
        let mut setup = self.setup(&task, stored.edition)?;
        setup.screen = self.screen_to_ask_for(&setup).unwrap_or(stored.screen);
        Ok(setup)
    }

    /// Only our own Chromium has no screen of its own.
    fn screen_to_ask_for(&self, setup: &AgentSetup) -> Option<Screen> {
        match setup.arm.device.capture() {
            Capture::Chromium => Some(setup.screen),
            _ => self.screen,
        }
    }

    fn arm(&self, screen: Screen, edition: Edition) -> Result<Arm> {
        let policy = parse_policies(&self.policies, edition)?;
        let noise = self.noise.as_ref().map(|text| Noise::parse(text, edition));
        let device = self.device.for_pages(edition)?;
        let delivery = Delivery::of(&device, None);
        let usual_edges: &[u32] = match delivery {
            // A server that is given no limit sends what it usually sends.
            Delivery::Server => &[],
            _ => &[edition.defaults.agent.max_edge],
        };
        let settings = self
            .path
            .settings_for(&delivery, &device, usual_edges, edition)?;
        let path = only_setting(&settings, "agent")?;
        let mut arm = Arm {
            name: "agent".into(),
            command: None,
            sends_no_image: false,
            path: if self.no_image { None } else { Some(path) },
            boxes: self.boxes,
            screenshot_only: self.screenshot_only,
            model: self.model.spec(edition)?,
            protocol: self.protocol,
            policy,
            noise: noise.transpose()?,
            calibration: None,
            device,
        };
        arm.calibration = self.fit(&arm, path, screen)?.map(|fit| fit.correction);
        arm.validate()?;
        Ok(arm)
    }

    fn fit(&self, arm: &Arm, path: ImagePath, screen: Screen) -> Result<Option<Fit>> {
        let Some(run) = &self.calibration else {
            return Ok(None);
        };
        let pointer = Pointer {
            model: &arm.model,
            screen,
            path,
            is_served: arm.delivery() == Delivery::Server,
        };
        pointer
            .fit_in(&read_calibration(run, self.score_calibration)?)
            .at(run)
            .map(Some)
    }

    /// The size of a server's image is measured, since it need not be the one asked for.
    fn confirm_fit(&self, setup: &AgentSetup, runner: &mut TrialRunner<'_>) -> Result<()> {
        let Some(path) = setup.arm.path else {
            return Ok(());
        };
        let Some(fit) = self.fit(&setup.arm, path, setup.screen)? else {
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

    fn connect<'a>(
        &self,
        connector: &'a dyn Connector,
        setup: &AgentSetup,
    ) -> Result<TrialRunner<'a>> {
        let arm = PricedArm {
            arm: setup.arm.clone(),
            prices: self.cost.prices,
        };
        let calls = CallRules {
            commands: None,
            edition: setup.edition,
            providers: &self.cost.providers,
            limits: self.cost.limits,
            attempts: self.transport.attempts,
        };
        TrialRunner::connect(connector, vec![arm], self.screen_to_ask_for(setup), &calls)
    }
}

impl TaskChoice {
    fn load(&self, edition: Edition) -> Result<Task> {
        match self {
            Self::Listed { file, id } => listed_task(file, id.as_deref(), edition),
            Self::Page { url, instruction } => task_on_page(url, instruction),
        }
    }
}

fn listed_task(file: &str, id: Option<&str>, edition: Edition) -> Result<Task> {
    let tasks = task::load(file, Path::new(""), edition)?;
    let chosen: Vec<&Task> = tasks
        .iter()
        .filter(|task| id.is_none_or(|id| id == task.definition.id))
        .collect();
    let [task] = chosen[..] else {
        let ids: Vec<&str> = tasks.iter().map(|task| &*task.definition.id).collect();
        reject!("choose one task with --task: {}", ids.join(", "));
    };
    Ok(task.clone())
}

fn task_on_page(url: &str, instruction: &str) -> Result<Task> {
    let schemes = ["http://", "https://", "file://"];
    if !schemes.iter().any(|scheme| url.starts_with(scheme)) {
        reject!("--url must start with http://, https:// or file://");
    }
    Ok(Task {
        definition: Definition {
            id: "task".into(),
            instruction: instruction.into(),
            url: Some(url.into()),
            ..Definition::default()
        },
        site: Site::Empty,
    })
}

/// A folder is brought into the form of the saved JSON, so that both are read alike.
fn read_calibration(run: &Path, score: ScoreCalibration) -> Result<Value> {
    if run.is_dir() {
        return score(run);
    }
    Ok(serde_json::from_str(&read_text(run, 64 * MEGABYTE)?).unwrap_or_default())
}
