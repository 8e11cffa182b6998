//! The flags of `agent`, and the setup that they stand for.

use std::path::{Path, PathBuf};

use clap::Args;
use optotype_base::error::{AtPath, Result, reject};
use optotype_chart::screen::Screen;
use optotype_image::ImagePath;
use serde_json::Value;

use super::fit::{Fit, Pointer};
use crate::agent::arm::{Arm, Protocol, WrittenRules};
use crate::agent::examinee::without_answers;
use crate::agent::policy::noise::Noise;
use crate::agent::policy::settings::parse_policies;
use crate::agent::rows::episodes::AgentSetup;
use crate::agent::task::definition::Definition;
use crate::agent::task::{self, Task};
use crate::device::Site;
use crate::device::spec::Capture;
use crate::editions::Edition;
use crate::options::device_flags::DeviceFlags;
use crate::options::flags::{CostFlags, PathFlags, TransportFlags};
use crate::options::{ModelChoice, only_setting};
use crate::stack::delivery::Delivery;

#[derive(Args)]
#[command(after_help = "\
    optotype agent tasks.toml --model openai/NAME --max-edge 1024 --boxes\n\
    optotype agent --url http://localhost:3000 --instruction 'Open my orders'")]
pub struct Arguments {
    /// A task file, or a built-in suite
    #[arg(required_unless_present = "url", conflicts_with_all = ["url", "instruction"])]
    task_file: Option<String>,
    /// Which task, if the file holds several
    #[arg(long, requires = "task_file", value_name = "ID")]
    task: Option<String>,
    /// The page to start on
    #[arg(long, requires = "instruction")]
    url: Option<String>,
    /// What to do there
    #[arg(long, requires = "url", value_name = "TEXT")]
    instruction: Option<String>,
    /// A preset, or points and scale as in 440x956@3
    /// [default: a server's or a phone's own; else iphone-17-pro-max]
    #[arg(long)]
    screen: Option<Screen>,
    #[command(flatten)]
    pub(super) rules: WrittenRules,
    /// Draw each element's box and id on the screenshot
    #[arg(long)]
    boxes: bool,
    /// Send the screenshot alone, with no element table
    #[arg(long, conflicts_with = "no_image")]
    screenshot_only: bool,
    /// Send the element table alone
    #[arg(long)]
    no_image: bool,
    /// tools or text [default: tools for hosted models, text for the embedded one]
    #[arg(long)]
    protocol: Option<Protocol>,
    /// notice, selective-reset, reset, r3, budget, rollback, subgoal or verify-stop,
    /// with settings as in r3:after=3
    #[arg(long, value_delimiter = ',')]
    policy: Vec<String>,
    /// repeat, unexecuted, delay, popup or mixed; kinds with no rate share 0.2 a step
    #[arg(long, value_name = "KIND=RATE,...")]
    noise: Option<String>,
    /// Chooses the steps at which noise comes
    #[arg(long, default_value_t = 0, requires = "noise")]
    pub(super) seed: u64,
    /// Correct clicks by a calibrate run at the same size: its folder, or its saved --json
    #[arg(long, value_name = "RUN")]
    pub(super) calibration: Option<PathBuf>,
    /// The JSON of that run, once it has been read.
    #[arg(skip)]
    pub(super) scored: Option<Value>,
    /// The run folder [default: under runs/]
    #[arg(long, value_name = "DIR")]
    pub(super) out: Option<PathBuf>,
    #[command(flatten)]
    pub(super) device: DeviceFlags,
    #[command(flatten)]
    path: PathFlags,
    #[command(flatten)]
    model: ModelChoice,
    #[command(flatten)]
    pub(super) transport: TransportFlags,
    #[command(flatten)]
    pub(super) cost: CostFlags,
}

impl Arguments {
    pub(super) fn load_task(&self, edition: Edition) -> Result<Task> {
        match &self.task_file {
            Some(file) => listed_task(file, self.task.as_deref(), edition),
            None => task_on_page(
                self.url.as_deref().unwrap_or_default(),
                self.instruction.as_deref().unwrap_or_default(),
            ),
        }
    }

    /// Its screen is the one expected. A phone or a server may turn out to have another.
    pub(super) fn setup(&self, task: &Task, edition: Edition) -> Result<AgentSetup> {
        let screen = self.screen.unwrap_or(edition.default_screen());
        let arm = self.arm(screen, edition)?;
        let rules = self.rules.clone().completed(edition);
        rules.validate()?;
        let task = match arm.model.is_examinee() {
            true => without_answers(&task.definition),
            false => task.definition.clone(),
        };
        Ok(AgentSetup {
            edition,
            screen,
            seed: arm.noise.is_some().then_some(self.seed),
            arm,
            rules,
            task,
        })
    }

    /// The setup in a stored run's edition, taking a device's own screen to be the same as then.
    pub(super) fn setup_like(&self, stored: &AgentSetup) -> Result<AgentSetup> {
        let task = self.load_task(stored.edition)?;
        let mut setup = self.setup(&task, stored.edition)?;
        setup.screen = self.screen_to_ask_for(&setup).unwrap_or(stored.screen);
        Ok(setup)
    }

    /// Only our own Chromium has no screen of its own.
    pub(super) fn screen_to_ask_for(&self, setup: &AgentSetup) -> Option<Screen> {
        match setup.arm.device.capture() {
            Capture::Chromium => Some(setup.screen),
            _ => self.screen,
        }
    }

    fn arm(&self, screen: Screen, edition: Edition) -> Result<Arm> {
        let policy = parse_policies(&self.policy, edition)?;
        let noise = self.noise.as_ref().map(|text| Noise::parse(text, edition));
        let device = self.device.choice()?.resolved(edition)?;
        let delivery = Delivery::of(&device, None);
        let usual_edges: &[u32] = match delivery {
            // A server that is given no limit sends what it usually sends.
            Delivery::Server => &[],
            _ => &[edition.defaults.agent.max_edge],
        };
        let settings = self
            .path
            .choice()
            .settings_for(&delivery, &device, usual_edges, edition)?;
        let path = only_setting(&settings, "agent")?;
        let mut arm = Arm {
            name: "agent".into(),
            command: None,
            folder: None,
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

    pub(super) fn fit(&self, arm: &Arm, path: ImagePath, screen: Screen) -> Result<Option<Fit>> {
        let Some((run, scored)) = self.calibration.as_ref().zip(self.scored.as_ref()) else {
            return Ok(None);
        };
        let pointer = Pointer {
            model: &arm.model,
            screen,
            path,
            is_served: arm.delivery() == Delivery::Server,
        };
        pointer.fit_in(scored).at(run).map(Some)
    }
}

fn listed_task(file: &str, id: Option<&str>, edition: Edition) -> Result<Task> {
    // Its commands run beside it.
    let path = Path::new(file);
    let name = path.file_name().and_then(|name| name.to_str());
    let folder = path.parent().unwrap_or(Path::new(""));
    let tasks = task::load(name.unwrap_or(file), folder, edition)?;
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
    let definition = Definition {
        id: "task".into(),
        instruction: instruction.into(),
        url: Some(url.into()),
        ..Definition::default()
    };
    Ok(Task::new(definition, Site::Empty))
}

#[cfg(test)]
mod tests {
    use clap::Command;

    use super::*;

    #[test]
    fn the_help_shows_the_defaults_that_a_new_run_gets() {
        let defaults = Edition::newest().defaults.agent;
        let command = Arguments::augment_args(Command::new("agent"));
        for (flag, default) in [
            ("max_steps", defaults.max_steps.to_string()),
            ("max_seconds", defaults.max_seconds.to_string()),
            ("keep_images", defaults.keep_images.to_string()),
        ] {
            let argument = command.get_arguments().find(|each| each.get_id() == flag);
            let help = argument.unwrap().get_help().unwrap().to_string();
            assert!(help.ends_with(&format!("[default: {default}]")), "{help}");
        }
    }
}
