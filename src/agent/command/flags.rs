//! `optotype agent`

use std::path::PathBuf;

use clap::Args;
use optotype_chart::screen::Screen;

use super::report;
use super::workflow;
use super::workflow::{AgentOptions, ScoreCalibration, TaskChoice};
use crate::agent::arm::Protocol;
use crate::agent::arm::WrittenRules;
use crate::options::ModelChoice;
use crate::options::device_flags::DeviceFlags;
use crate::options::flags::{CostFlags, PathFlags, TransportFlags};
use crate::render::output::Output;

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
    /// Calls to the model, a policy's included; running out is a failure [default: 25]
    #[arg(long, value_name = "N")]
    max_steps: Option<usize>,
    /// Running out of time is a failure [default: 600]
    #[arg(long, value_name = "SECONDS")]
    max_seconds: Option<f64>,
    /// Screenshots kept in the history [default: 3]
    #[arg(long, value_name = "N")]
    keep_images: Option<usize>,
    /// Let open_url open addresses that the task did not give
    #[arg(long)]
    url_shortcuts: bool,
    /// Start on a blank page and tell the agent the URL
    #[arg(long)]
    agent_opens_page: bool,
    /// Offer at each step only the tools that can take effect on that screen
    #[arg(long)]
    usable_tools_only: bool,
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
    model: ModelChoice,
    #[command(flatten)]
    transport: TransportFlags,
    #[command(flatten)]
    cost: CostFlags,
}

impl Arguments {
    fn options(self, score_calibration: ScoreCalibration) -> anyhow::Result<AgentOptions> {
        let task = match self.task_file {
            Some(file) => TaskChoice::Listed {
                file,
                id: self.task,
            },
            None => TaskChoice::Page {
                url: self.url.unwrap_or_default(),
                instruction: self.instruction.unwrap_or_default(),
            },
        };
        let cost = self.cost.options()?;
        let rules = WrittenRules {
            max_steps: self.max_steps,
            max_seconds: self.max_seconds,
            max_usd: cost.limits.max_usd,
            keep_images: self.keep_images,
            url_shortcuts: self.url_shortcuts,
            agent_opens_page: self.agent_opens_page,
            tools: None,
            usable_tools_only: self.usable_tools_only,
        };
        Ok(AgentOptions {
            task,
            screen: self.screen,
            rules,
            boxes: self.boxes,
            screenshot_only: self.screenshot_only,
            no_image: self.no_image,
            protocol: self.protocol,
            policies: self.policy,
            noise: self.noise,
            noise_seed: self.seed,
            calibration: self.calibration,
            score_calibration,
            out: self.out,
            device: self.device.choice()?,
            access: self.device.access.options()?,
            path: self.path.choice(),
            model: self.model,
            transport: self.transport.options()?,
            cost,
        })
    }
}

pub fn run(arguments: Arguments, score_calibration: ScoreCalibration) -> anyhow::Result<Output> {
    let result = workflow::run(&arguments.options(score_calibration)?)?;
    Ok(report::output(&result)?)
}

#[cfg(test)]
mod tests {
    use clap::Command;

    use super::*;
    use crate::editions::Edition;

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
