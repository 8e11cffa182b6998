//! One run of an agent on a task, step by step, format 1.

use serde::{Deserialize, Serialize};

use crate::device::Spoiled;
use crate::geom::{Delivered, Point, Size};
use crate::keyword::keywords;
use crate::model::Reply;
use crate::reply::action::Action;
use crate::task::Checked;

keywords! {
    pub enum Outcome {
        Passed = "passed",
        Failed = "failed",
        /// The agent finished a task that has no checks.
        Done = "done",
        Refused = "refused",
        StepLimit = "step_limit",
        TimeLimit = "time_limit",
        CostLimit = "cost_limit",
        TransportError = "transport_error",
        DeviceError = "device_error",
        /// The whole run stopped, for a budget, a key or a quota. The trial is run again on resuming.
        Halted = "halted",
    }
}

impl Outcome {
    pub fn of_checks(checks: &[Checked]) -> Self {
        match checks.iter().all(|check| check.passed) {
            _ if checks.is_empty() => Self::Done,
            true => Self::Passed,
            false => Self::Failed,
        }
    }

    /// An error is no result: it is never counted as a failure.
    pub fn is_error(self) -> bool {
        self.is_lost() || self == Self::Halted
    }

    /// The trial was tried, and lost to the transport or the device.
    pub fn is_lost(self) -> bool {
        matches!(self, Self::TransportError | Self::DeviceError)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SentImage {
    pub file: String,
    /// Read from the bytes in the request.
    pub size: Size,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StepRow {
    pub image: Option<SentImage>,
    pub images_in_request: usize,
    /// All the text that was new in this request.
    pub sent_text: String,
    pub signature: String,
    pub reply: Reply,
    /// `None` if the reply's call was malformed.
    pub action: Option<Action>,
    /// What the model was told came of it.
    pub effect: Option<String>,
    pub changed: Option<bool>,
    pub tapped: Option<Point<Delivered>>,
    /// The browser's time for the screenshots taken during this step.
    pub capture_seconds: f64,
    /// The whole step, without retries.
    pub seconds: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub started: String,
    pub outcome: Outcome,
    pub answer: Option<String>,
    pub error: Option<String>,
    pub checks: Vec<Checked>,
    pub system: String,
    pub steps: Vec<StepRow>,
    /// Why a tool's screenshot could not be used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spoiled: Option<Spoiled>,
}

impl Trial {
    pub fn starting(system: String) -> Self {
        Self {
            started: super::now(),
            outcome: Outcome::DeviceError,
            answer: None,
            error: None,
            checks: Vec::new(),
            system,
            steps: Vec::new(),
            spoiled: None,
        }
    }

    pub fn passed(&self) -> bool {
        self.outcome == Outcome::Passed
    }

    pub fn seconds(&self) -> f64 {
        self.steps.iter().map(|step| step.seconds).sum()
    }

    /// `None` unless every step reported its tokens.
    pub fn tokens(&self) -> Option<f64> {
        self.steps
            .iter()
            .map(|step| Some(step.reply.usage.input_tokens? as f64 + step.reply.usage.output_tokens? as f64))
            .sum()
    }

    /// `None` unless every step's cost is known.
    pub fn usd(&self) -> Option<f64> {
        self.steps.iter().map(|step| step.reply.usage.usd).sum()
    }
}
