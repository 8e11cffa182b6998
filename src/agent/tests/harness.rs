//! Sets a trial up, runs it, and keeps all that the model and the device were sent.

use std::collections::VecDeque;
use std::sync::Mutex;

use optotype_image::ImagePath;
use serde_json::json;

use crate::agent::Episode;
use crate::agent::arm::{Arm, LoopRules, WrittenRules};
use crate::agent::policy::settings::PolicySpec;
use crate::agent::rows::trial::{InterventionKind, Trial};
use crate::agent::task::Task;
use crate::agent::task::definition::{Check, Definition};
use crate::device::scripted::{Input, Scene, ScriptedDevice};
use crate::device::{SITE, Site};
use crate::editions::Edition;
use crate::model::cost::{Limits, Prices};
use crate::model::reply::{Attempt, Reply};
use crate::model::{Budget, Caller, Failure, Model, Next, Request, Turn};
use crate::store::{Kind, RunFolder};

/// Calls that suit the shop's home page.
pub const TAP_DEAD_BUTTON: &str = "tap(1)";
pub const TAP_KETTLE: &str = "tap(2)";
pub const TAP_TOASTER: &str = "tap(3)";
pub const DONE: &str = "done(\"ok\")";

fn shop() -> Vec<Scene> {
    let home = Scene::page("/")
        .with("button", "Dead", "")
        .with_link("Kettle", 1)
        .with_link("Toaster", 2)
        .with("textbox", "Search", "");
    let kettle = Scene::page("/kettle").with_link("Home", 0);
    let toaster = Scene::page("/toaster").with_link("Home", 0);
    vec![home, kettle.where_true("atKettle"), toaster]
}

/// Gives its replies in order, and then fails.
struct ScriptedModel {
    replies: Mutex<VecDeque<Reply>>,
    requests: Mutex<Vec<Request>>,
}

impl Model for ScriptedModel {
    fn ask(&self, request: &Request) -> Result<Reply, Failure> {
        self.requests.lock().unwrap().push(request.clone());
        self.replies.lock().unwrap().pop_front().ok_or(Failure {
            message: "the script has ended".into(),
            next: Next::Skip,
            maybe_billed: false,
        })
    }
}

pub fn saying(text: &str) -> Reply {
    Reply {
        text: text.into(),
        ..Reply::default()
    }
}

pub struct Scenario {
    pub edition: Edition,
    pub task: Task,
    pub arm: Arm,
    pub rules: LoopRules,
    pub prices: Option<Prices>,
    pub device: ScriptedDevice,
}

impl Scenario {
    /// Finding the kettle in a shop of three pages, in the plain-text protocol.
    pub fn shop() -> Self {
        let definition = Definition {
            id: "kettle".into(),
            instruction: "Find the kettle.".into(),
            url: Some(format!("{SITE}/")),
            checks: vec![Check::Script("atKettle".into())],
            ..Definition::default()
        };
        let arm = json!({
            "name": "arm",
            "path": ImagePath::default(),
            "boxes": false,
            "model": {"name": "openai/scripted", "max_tokens": 1000},
            "protocol": "text",
            "policy": [],
        });
        let site = Site::Page("the shop".into());
        Self {
            edition: Edition::FIRST,
            task: Task::new(definition, site),
            arm: serde_json::from_value(arm).unwrap(),
            rules: WrittenRules::default().completed(Edition::FIRST),
            prices: None,
            device: ScriptedDevice::new(shop()),
        }
    }

    pub fn with_policy(mut self, policy: &str) -> Self {
        let spec = PolicySpec::parse(policy, self.edition).unwrap();
        self.arm.policy.push(spec);
        self
    }

    pub fn with_noise(mut self, noise: &str) -> Self {
        self.arm.noise = Some(noise.parse().unwrap());
        self
    }

    pub fn play(&mut self, replies: &[&str]) -> Played {
        self.play_replies(replies.iter().copied().map(saying).collect())
    }

    pub fn play_replies(&mut self, replies: Vec<Reply>) -> Played {
        let model = ScriptedModel {
            replies: Mutex::new(replies.into()),
            requests: Mutex::default(),
        };
        let budget = Budget::new(Limits::default(), 0, 0.0);
        let log = |_: &Attempt| Ok(());
        let directory = tempfile::tempdir().unwrap();
        let episode = Episode {
            edition: self.edition,
            task: &self.task,
            repeat: 0,
            seed: 0,
            arm: &self.arm,
            rules: &self.rules,
            caller: &Caller::new(&model, None, self.prices, 1, &budget, &log),
            folder: &RunFolder::claim(directory.path(), Kind::Agent, &json!({})).unwrap(),
        };
        let trial = episode.run(&mut self.device).unwrap();
        let inputs = &self.device.log.borrow().inputs;
        Played {
            trial,
            requests: model.requests.lock().unwrap().clone(),
            // The first opens the task's page.
            inputs: inputs.iter().skip(1).cloned().collect(),
        }
    }
}

pub struct Played {
    pub trial: Trial,
    /// The agent's and the policies', in order.
    pub requests: Vec<Request>,
    /// Those that the agent caused.
    pub inputs: Vec<Input>,
}

impl Played {
    pub fn effects(&self) -> Vec<&str> {
        let steps = self.trial.steps.iter();
        steps.filter_map(|step| step.effect.as_deref()).collect()
    }

    pub fn interventions(&self) -> Vec<InterventionKind> {
        let made = self.trial.interventions.iter();
        made.map(|intervention| intervention.kind).collect()
    }

    /// The model's own earlier replies that a request shows it.
    pub fn remembered(&self, request: usize) -> Vec<&str> {
        let mut replies = Vec::new();
        for turn in &self.requests[request].turns {
            if let Turn::Assistant { text, .. } = turn {
                replies.push(text.as_str());
            }
        }
        replies
    }

    /// The paragraphs of a request's last turn, up to its screen.
    pub fn told(&self, request: usize) -> Vec<&str> {
        let Some(Turn::User { text, .. }) = self.requests[request].turns.last() else {
            panic!("a request ends with the user's turn");
        };
        let paragraphs = text.split("\n\n");
        paragraphs
            .take_while(|text| !text.starts_with("URL: "))
            .collect()
    }
}
