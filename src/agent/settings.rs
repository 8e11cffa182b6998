//! What can differ between an experiment's arms, and the rules that they share.

use serde::{Deserialize, Serialize};

use super::noise::Noise;
use super::policy::{PolicyName, PolicySpec};
use super::prompts;
use crate::analysis::pointing::{Convention, Order};
use crate::device::{Capture, DeviceSpec, Site};
use optotype_base::error::{Result, reject};
use optotype_base::geom::{Delivered, Point, Size, Transform};
use optotype_image::ImagePath;
use optotype_base::keywords;
use crate::model::{ModelSpec, Reply, Stop};
use crate::reply::action::{Action, ToolName, call_in_text};
use crate::reply::without_thinking;
use crate::task::{Check, Task};

keywords! {
    pub enum Protocol {
        /// The API's own tool calls.
        Tools = "tools",
        /// Calls written as plain text.
        Text = "text",
    }
}

/// A fit from `calibrate`, in the keys of its JSON.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub convention: Convention,
    pub order: Order,
    pub correction: [f64; 2],
    pub offset: [f64; 2],
}

impl Calibration {
    pub fn apply(&self, said: [f64; 2], sent: Size) -> Point<Delivered> {
        let ([x, y], unit) = (self.order.to_xy(said), self.convention.unit(sent));
        Transform::<(), Delivered>::per_axis([0, 1].map(|axis| unit[axis] * self.correction[axis]), self.offset)
            .apply(Point::new(x, y))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    pub name: String,
    /// `None` sends no image.
    pub path: Option<ImagePath>,
    /// Draws each element's box and id on the image.
    pub boxes: bool,
    pub model: ModelSpec,
    /// `None` takes the model's usual one.
    pub protocol: Option<Protocol>,
    pub policy: Vec<PolicySpec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<Noise>,
    pub calibration: Option<Calibration>,
    #[serde(default, skip_serializing_if = "DeviceSpec::is_default")]
    pub device: DeviceSpec,
}

impl Arm {
    pub fn protocol(&self) -> Protocol {
        self.protocol.unwrap_or(if self.model.is_hosted() { Protocol::Tools } else { Protocol::Text })
    }

    /// Without an image there are no coordinates to click.
    pub fn tools(&self, rules: &Rules) -> Vec<ToolName> {
        let own = rules.tools.iter().copied().filter(|&tool| tool != ToolName::Click || self.path.is_some());
        own.chain(self.policy.iter().filter_map(PolicySpec::tool)).collect()
    }

    pub fn has(&self, policy: PolicyName) -> bool {
        self.policy.iter().any(|spec| spec.name == policy)
    }

    pub fn covers_pages(&self) -> bool {
        self.noise.as_ref().is_some_and(Noise::covers_pages)
    }

    /// The error is a problem to tell the model about.
    pub fn action_in(&self, reply: &Reply, rules: &Rules) -> Result<Action, String> {
        let written = || call_in_text(&reply.text).filter(|_| self.protocol() == Protocol::Text);
        match reply.calls.first().cloned().or_else(written) {
            Some(call) => Action::from_call(&call, &self.tools(rules)),
            None if reply.stop == Stop::Truncated => Err(prompts::CUT_OFF.into()),
            None => Ok(Action::Done { answer: without_thinking(&reply.text).trim().to_owned() }),
        }
    }

    pub fn validate(&self) -> Result<()> {
        if self.model.name == crate::model::ModelName::None {
            reject!("an agent needs a model; choose one other than `none`");
        }
        if self.protocol() == Protocol::Tools && !self.model.is_hosted() {
            reject!("the embedded model has no native tool calls; use the `text` protocol");
        }
        if self.path.is_none() && (self.boxes || self.calibration.is_some()) {
            reject!("`{}` sends no image, so it can have no boxes or calibration; remove them", self.name);
        }
        if let Some(twice) =
            self.policy.iter().find(|spec| self.policy.iter().filter(|other| other.name == spec.name).count() > 1)
        {
            reject!("the policy {} is given twice; keep one", twice.name);
        }
        if self.has(PolicyName::Rollback) && self.device.capture() != Capture::Chromium {
            reject!(
                "this device ({}) cannot restore a checkpoint, which rollback needs; use Chromium",
                self.device.capture()
            );
        }
        self.device.validate()?;
        if self.device.mentions_edge() && self.path.and_then(|path| path.max_edge).is_none() {
            reject!(
                "the device's commands use {{edge}}, and `{}` has no max edge; give it one, or commands of its own",
                self.name
            );
        }
        if self.device.capture() == Capture::Render {
            reject!(
                "`render` draws charts and cannot show a page; an agent needs chromium, wda:URL, adb or an MCP server"
            );
        }
        let size_alone = |path: ImagePath| {
            path.without_size_limits() == ImagePath::default()
        };
        if self.device.mcp.is_some() && (self.boxes || !self.path.is_none_or(size_alone)) {
            reject!(
                "a server's screenshots are sent untouched, so `{}` can have only a size limit, and no boxes",
                self.name
            );
        }
        self.path.as_ref().map_or(Ok(()), ImagePath::validate)
    }

    /// Refuses, before anything is run, a task that this arm could not set up or grade.
    pub fn check_tasks(&self, tasks: &[Task]) -> Result<()> {
        let is_elsewhere =
            |task: &&Task| matches!(task.site, Site::Empty) && (task.definition.needs_scripts() || self.covers_pages());
        if let Some(task) = tasks.iter().find(is_elsewhere).filter(|_| self.device.capture() != Capture::Chromium) {
            reject!(
                "task `{}` would read or script a page that optotype does not serve, which only its own Chromium can; give the task a `site`, or check only the answer",
                task.definition.id
            );
        }
        let reads_device = |task: &Task| task.definition.checks.iter().any(Check::reads_device);
        if self.policy.iter().any(|spec| spec.by_device) && !tasks.iter().any(reads_device) {
            reject!(
                "verify-stop:by=device needs a task with a check on the page; add one, or use verify-stop:by=model"
            );
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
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
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            max_steps: 25,
            max_seconds: 600.0,
            max_usd: None,
            keep_images: 3,
            url_shortcuts: false,
            agent_opens_page: false,
            tools: ToolName::ALL.into(),
        }
    }
}

impl Rules {
    pub fn validate(&self) -> Result<()> {
        if !(1..=1000).contains(&self.max_steps) || !(0.001..=1e6).contains(&self.max_seconds) || self.keep_images == 0
        {
            reject!("max steps must be from 1 to 1000, max seconds above 0, and the images kept at least 1");
        }
        if let Some(tool) = self.tools.iter().find(|tool| !ToolName::ALL.contains(tool)) {
            reject!("the tool `{tool}` comes with its policy; remove it from `tools`");
        }
        if !self.tools.contains(&ToolName::Done) || (self.agent_opens_page && !self.tools.contains(&ToolName::OpenUrl))
        {
            reject!("`tools` must include done, and open_url if the agent opens the page");
        }
        Ok(())
    }
}
