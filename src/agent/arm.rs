//! What can differ between an experiment's arms, and the rules that they share.

use std::ops::Not;

use clap::Args;
use optotype_base::error::{Result, reject};
use optotype_base::keywords;
use optotype_image::ImagePath;
use serde::{Deserialize, Serialize};

use super::examinee;
use super::policy::noise::Noise;
use super::policy::settings::{PolicyName, PolicySpec};
use super::tools::action::ToolName;
use super::tools::offered::Offer;
use crate::device::command_line::CommandLine;
use crate::device::spec::{Capture, DeviceSpec};
use crate::editions::Edition;
use crate::model::spec::{ModelName, ModelSpec};
use crate::stack::delivery::Delivery;
use crate::stack::pointing::ClickCorrection;

keywords! {
    pub enum Protocol {
        /// The API's own tool calls.
        Tools = "tools",
        /// Calls written as plain text.
        Text = "text",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    pub name: String,
    /// The user's own agent, which is run in place of our loop.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<CommandLine>,
    /// Where the command runs, from the plan's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// With `None`, our loop sends no image, and a command sends what it likes.
    pub path: Option<ImagePath>,
    /// The command is to send none.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub sends_no_image: bool,
    /// Draws each element's box and id on the image.
    pub boxes: bool,
    /// Sends no element table, so that a task cannot pass without the picture.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub screenshot_only: bool,
    pub model: ModelSpec,
    /// `None` takes the model's usual one.
    pub protocol: Option<Protocol>,
    pub policy: Vec<PolicySpec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<Noise>,
    pub calibration: Option<ClickCorrection>,
    #[serde(default, skip_serializing_if = "DeviceSpec::is_default")]
    pub device: DeviceSpec,
}

impl Arm {
    pub fn delivery(&self) -> Delivery {
        Delivery::of(&self.device, None)
    }

    pub fn protocol(&self) -> Protocol {
        match self.protocol {
            Some(chosen) => chosen,
            None if self.model.is_hosted() => Protocol::Tools,
            None => Protocol::Text,
        }
    }

    /// All that it may be offered while no dialog is open.
    pub fn offer(&self, rules: &LoopRules) -> Offer {
        let without_ids = self.screenshot_only && !self.boxes;
        let mut tools = rules.tools.clone();
        if self.path.is_none() {
            // Without an image there are no coordinates to click.
            tools.retain(|&tool| tool != ToolName::Click);
        }
        if without_ids {
            tools.retain(|&tool| tool != ToolName::Tap);
        }
        tools.extend(self.policy.iter().filter_map(PolicySpec::tool));
        Offer {
            without_ids,
            ..Offer::of(&tools)
        }
    }

    pub fn has(&self, policy: PolicyName) -> bool {
        self.policy.iter().any(|spec| spec.name == policy)
    }

    pub fn covers_pages(&self) -> bool {
        self.noise.as_ref().is_some_and(Noise::covers_pages)
    }

    pub fn validate(&self) -> Result<()> {
        self.check_model()?;
        self.check_policies()?;
        self.check_device()?;
        self.check_image()
    }

    fn check_model(&self) -> Result<()> {
        if self.model.name == ModelName::None {
            reject!("an agent needs a model; choose one other than `none`");
        }
        if self.protocol() == Protocol::Tools && !self.model.is_hosted() {
            let who = match self.model.is_examinee() {
                true => "an examinee",
                false => "the embedded model",
            };
            reject!("{who} has no native tool calls; use the `text` protocol");
        }
        Ok(())
    }

    fn check_policies(&self) -> Result<()> {
        for (index, policy) in self.policy.iter().enumerate() {
            let later = &self.policy[index + 1..];
            if later.iter().any(|other| other.name == policy.name) {
                reject!("the policy {} is given twice; keep one", policy.name);
            }
        }
        if self.model.is_examinee() {
            examinee::check_policies(&self.policy)?;
        }
        Ok(())
    }

    fn check_device(&self) -> Result<()> {
        let capture = self.device.capture();
        if self.has(PolicyName::Rollback) && capture != Capture::Chromium {
            reject!(
                "this device ({capture}) cannot restore a checkpoint, which rollback needs; \
                 use Chromium"
            );
        }
        let max_edge = self.path.and_then(|path| path.max_edge);
        if self.device.mentions_edge() && max_edge.is_none() {
            reject!(
                "the device's commands use {{edge}}, and `{}` has no max edge; \
                 give it one, or commands of its own",
                self.name
            );
        }
        if capture == Capture::Render {
            reject!(
                "`render` draws charts and cannot show a page; \
                 an agent needs chromium, wda:URL, adb or an MCP server"
            );
        }
        Ok(())
    }

    fn check_image(&self) -> Result<()> {
        let Some(path) = self.path else {
            if self.screenshot_only {
                reject!(
                    "`{}` has neither an image nor an element table, so it would see nothing; \
                     give it a path, or remove screenshot_only",
                    self.name
                );
            }
            if self.boxes || self.calibration.is_some() {
                reject!(
                    "`{}` sends no image, so it can have no boxes or calibration; remove them",
                    self.name
                );
            }
            return Ok(());
        };
        let sets_encoding = path.without_size_limits() != ImagePath::default();
        if self.delivery() == Delivery::Server && (self.boxes || sets_encoding) {
            reject!(
                "a server's screenshots are sent untouched, \
                 so `{}` can have only a size limit, and no boxes",
                self.name
            );
        }
        path.validate()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LoopRules {
    pub max_steps: usize,
    pub max_seconds: f64,
    /// For one trial.
    pub max_usd: Option<f64>,
    pub keep_images: usize,
    /// Whether `open_url` may open an address that the task did not give.
    pub url_shortcuts: bool,
    /// Whether the agent starts on a blank page and is told the task's URL.
    pub agent_opens_page: bool,
    pub tools: Vec<ToolName>,
    /// Whether each step offers only those of `tools` that can take effect on its screen.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub usable_tools_only: bool,
}

/// The loop's rules as a plan or the flags give them.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenRules {
    /// Calls to the model, a policy's included; running out is a failure [default: 25]
    #[arg(long, value_name = "N")]
    pub max_steps: Option<usize>,
    /// Running out of time is a failure [default: 600]
    #[arg(long, value_name = "SECONDS")]
    pub max_seconds: Option<f64>,
    #[arg(skip)]
    pub max_usd: Option<f64>,
    /// Screenshots kept in the history [default: 3]
    #[arg(long, value_name = "N")]
    pub keep_images: Option<usize>,
    /// Let open_url open addresses that the task did not give
    #[arg(long)]
    pub url_shortcuts: bool,
    /// Start on a blank page and tell the agent the URL
    #[arg(long)]
    pub agent_opens_page: bool,
    #[arg(skip)]
    pub tools: Option<Vec<ToolName>>,
    /// Offer at each step only the tools that can take effect on that screen
    #[arg(long)]
    pub usable_tools_only: bool,
}

impl WrittenRules {
    /// With the edition's defaults where a command or a plan is silent.
    pub fn completed(self, edition: Edition) -> LoopRules {
        let usual = edition.defaults.agent;
        let tools = usual
            .tools
            .iter()
            .map(|name| name.parse().expect("it is a tool"));
        LoopRules {
            max_steps: self.max_steps.unwrap_or(usual.max_steps),
            max_seconds: self.max_seconds.unwrap_or(usual.max_seconds),
            max_usd: self.max_usd,
            keep_images: self.keep_images.unwrap_or(usual.keep_images),
            url_shortcuts: self.url_shortcuts,
            agent_opens_page: self.agent_opens_page,
            tools: self.tools.unwrap_or_else(|| tools.collect()),
            usable_tools_only: self.usable_tools_only,
        }
    }
}

impl LoopRules {
    pub fn validate(&self) -> Result<()> {
        if !(1..=1000).contains(&self.max_steps)
            || !(0.001..=1e6).contains(&self.max_seconds)
            || self.keep_images == 0
        {
            reject!(
                "max steps must be from 1 to 1000, max seconds above 0, \
                 and the images kept at least 1"
            );
        }
        if self.tools.contains(&ToolName::AnswerDialog) {
            reject!("`answer_dialog` is offered whenever a dialog is open; remove it from `tools`");
        }
        if let Some(tool) = self.tools.iter().find(|tool| !ToolName::ALL.contains(tool)) {
            reject!("the tool `{tool}` comes with its policy; remove it from `tools`");
        }
        let cannot_start = self.agent_opens_page && !self.tools.contains(&ToolName::OpenUrl);
        let cannot_finish = !self.tools.contains(&ToolName::Done);
        if cannot_start || cannot_finish {
            reject!("`tools` must include done, and open_url if the agent opens the page");
        }
        Ok(())
    }
}
