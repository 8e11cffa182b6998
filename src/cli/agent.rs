//! `optotype agent`

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::Args;
use optotype_base::files::{MEGABYTE, read_text};
use optotype_base::geom::Size;
use optotype_chart::screen::Screen;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::analysis::calibration;
use crate::cli::devices::{DeviceFlags, asked_of_server};
use crate::cli::options::{CostFlags, ModelFlags, PathFlags, TransportFlags};
use crate::device::Site;
use crate::report::Output;
use crate::run::default_folder;
use crate::run::episodes::{Rig, Slot, Work};
use crate::schema::arm::{Arm, LoopRules, Protocol};
use crate::schema::episodes::AgentSetup;
use crate::schema::model::ModelSpec;
use crate::schema::noise::Noise;
use crate::schema::pointing::ClickCorrection;
use crate::schema::policy::{PolicyName, PolicySpec};
use crate::schema::task::Definition;
use crate::store::{Kind, RunFolder, load_calibration, load_episodes};
use crate::task::Task;
use crate::{report, task};

#[derive(Args)]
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
    /// A preset, or points and scale as in 440x956@3 [default: a server's or a phone's own; else iphone-17-pro-max]
    #[arg(long)]
    screen: Option<Screen>,
    /// Calls to the model, a policy's included; running out is a failure
    #[arg(long, default_value_t = LoopRules::usual(crate::editions::Edition::newest()).max_steps, value_name = "N")]
    max_steps: usize,
    /// Running out of time is a failure
    #[arg(long, default_value_t = LoopRules::usual(crate::editions::Edition::newest()).max_seconds, value_name = "SECONDS")]
    max_seconds: f64,
    /// Screenshots kept in the history
    #[arg(long, default_value_t = LoopRules::usual(crate::editions::Edition::newest()).keep_images, value_name = "N")]
    keep_images: usize,
    /// Let open_url open addresses that the task did not give
    #[arg(long)]
    url_shortcuts: bool,
    /// Start on a blank page and tell the agent the URL
    #[arg(long)]
    agent_opens_page: bool,
    /// Draw each element's box and id on the screenshot
    #[arg(long)]
    boxes: bool,
    /// Send the element table alone
    #[arg(long)]
    no_image: bool,
    /// tools or text [default: tools for hosted models, text for the embedded one]
    #[arg(long)]
    protocol: Option<Protocol>,
    /// notice, selective-reset, reset, r3, budget, rollback, subgoal or verify-stop, with settings as in r3:after=3
    #[arg(long, value_delimiter = ',')]
    policy: Vec<PolicySpec>,
    /// repeat, unexecuted, delay, popup or mixed; kinds with no rate share 0.2 a step
    #[arg(long, value_name = "KIND=RATE,...")]
    noise: Option<Noise>,
    /// Chooses the steps at which noise comes
    #[arg(long, default_value_t = 0, requires = "noise")]
    seed: u64,
    /// Correct clicks by a calibrate run at the same size: its folder, or its saved --json
    #[arg(long, value_name = "RUN")]
    calibration: Option<PathBuf>,
    /// The run folder [default: under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    path: PathFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    transport: TransportFlags,
    #[command(flatten)]
    cost: CostFlags,
}

impl Arguments {
    fn task(&self) -> anyhow::Result<Task> {
        let Some(file) = &self.task_file else {
            let (url, instruction) = (
                self.url.clone().unwrap_or_default(),
                self.instruction.clone().unwrap_or_default(),
            );
            ensure!(
                ["http://", "https://", "file://"]
                    .iter()
                    .any(|scheme| url.starts_with(scheme)),
                "--url must start with http://, https:// or file://"
            );
            return Ok(Task {
                definition: Definition {
                    id: "task".into(),
                    instruction,
                    url: Some(url),
                    ..Definition::default()
                },
                site: Site::Empty,
            });
        };
        let tasks = task::load(file, Path::new(""), crate::editions::Edition::newest())?;
        let chosen: Vec<&Task> = tasks
            .iter()
            .filter(|task| {
                self.task
                    .as_ref()
                    .is_none_or(|id| *id == task.definition.id)
            })
            .collect();
        let [task] = chosen[..] else {
            bail!(
                "choose one task with --task: {}",
                tasks
                    .iter()
                    .map(|task| &*task.definition.id)
                    .collect::<Vec<_>>()
                    .join(", ")
            );
        };
        Ok(task.clone())
    }

    fn arm(&self) -> anyhow::Result<Arm> {
        let device = self.device.spec(None)?;
        let settings = if device.mcp.is_some() {
            asked_of_server(&device, &self.path, &[])?
        } else {
            self.path.settings(&[1536])?
        };
        let [path] = settings[..] else {
            bail!("an agent runs at one setting; give each path flag one value")
        };
        let arm = Arm {
            name: "agent".into(),
            path: (!self.no_image).then_some(path),
            boxes: self.boxes,
            device,
            model: self.model.over(&ModelSpec::default())?,
            protocol: self.protocol,
            policy: self.policy.clone(),
            noise: self.noise.clone(),
            calibration: self
                .calibration
                .as_deref()
                .map(|run| {
                    fitted(
                        run,
                        path.output_size(self.screen.unwrap_or_default().pixels()),
                    )
                })
                .transpose()?,
        };
        arm.validate()?;
        Ok(arm)
    }
}

/// A provider's shrinking depends on the size sent, so only a fit at this very size will do.
fn fitted(run: &Path, sent: Size) -> anyhow::Result<ClickCorrection> {
    let result: Value = if run.is_dir() {
        json!(calibration::Calibration::of(&load_calibration(
            &RunFolder::read(run)?
        )?))
    } else {
        serde_json::from_str(&read_text(run, 64 * MEGABYTE)?).unwrap_or_default()
    };
    let mut at_size = result["settings"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|setting| setting["sent"] == json!(sent));
    (at_size.find_map(|setting| ClickCorrection::deserialize(&setting["pointing"]).ok()))
        .with_context(|| {
            format!(
                "{} has no pointing fit at {sent}; run calibrate with this --screen and --max-edge",
                run.display()
            )
        })
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let (task, arm, limits) = (arguments.task()?, arguments.arm()?, arguments.cost.limits());
    let rules = LoopRules {
        max_steps: arguments.max_steps,
        max_seconds: arguments.max_seconds,
        max_usd: limits.max_usd,
        keep_images: arguments.keep_images,
        url_shortcuts: arguments.url_shortcuts,
        agent_opens_page: arguments.agent_opens_page,
        ..LoopRules::usual(crate::editions::Edition::newest())
    };
    rules.validate()?;
    let transport = arguments.transport.transport([&arm.model])?;
    task::check_tasks(&arm, std::slice::from_ref(&task))?;
    if arm.has(PolicyName::Rollback) && matches!(task.site, Site::Empty) {
        eprintln!(
            "A rollback restores the page and its storage, and not what this site keeps on its server."
        );
    }
    let (arms, reach) = (
        vec![(arm.clone(), arguments.cost.prices())],
        arguments.device.access.options()?,
    );
    let rig = Rig::new(
        arms,
        arguments.screen,
        reach,
        &transport,
        &arguments.cost.rules()?,
        limits,
    )?;
    ensure!(
        arm.calibration.is_none() || rig.screen() == arguments.screen.unwrap_or_default(),
        "--calibration needs the device's own screen; give --screen {}",
        rig.screen()
    );
    let setup = AgentSetup {
        edition: crate::editions::Edition::newest(),
        screen: rig.screen(),
        seed: arm.noise.as_ref().map(|_| arguments.seed),
        arm,
        rules,
        task: task.definition.clone(),
    };
    let is_finished = |folder: &RunFolder| {
        Ok(load_episodes(folder)?
            .rows
            .iter()
            .any(|row| !row.trial.outcome.is_error()))
    };
    let folder = RunFolder::claim(
        &arguments
            .out
            .unwrap_or_else(|| default_folder("agent", &setup, is_finished)),
        Kind::Agent,
        &setup,
    )?;
    // A trial that ended in an error is tried once more each time the command is run.
    let retries = load_episodes(&folder)?
        .rows
        .iter()
        .filter(|row| row.trial.outcome.is_lost())
        .count();
    let slots = vec![Slot {
        task: 0,
        repeat: 0,
        arm: 0,
    }];
    rig.run(
        &folder,
        &Work {
            edition: setup.edition,
            tasks: &[task],
            rules: &setup.rules,
            slots,
            seed: arguments.seed,
            retries,
            objection: &|_, _| None,
        },
    )?;
    Ok(report::agent::build(&folder)?)
}
