//! One run of an agent on a task, step by step, format 1.

use optotype_base::geom::{Delivered, Point, Size};
use optotype_base::keywords;
use serde::{Deserialize, Serialize};

use super::own_agent::OwnAgentRun;
use crate::agent::policy::noise::NoiseKind;
use crate::agent::policy::settings::PolicyName;
use crate::agent::task::definition::Checked;
use crate::agent::tools::action::Action;
use crate::agent::tools::offered::Offer;
use crate::device::spoiled::Spoiled;
use crate::editions::{Edition, StepWording};
use crate::model::reply::Reply;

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
        /// A policy gave up.
        EndedEarly = "ended_early",
        TransportError = "transport_error",
        DeviceError = "device_error",
        /// The user's own agent crashed, or gave no readable result.
        AgentError = "agent_error",
        /// The whole run stopped, for a budget, a key or a quota. Resuming runs the trial again.
        Halted = "halted",
    }
}

impl Outcome {
    pub fn of_checks(checks: &[Checked]) -> Self {
        if checks.is_empty() {
            Self::Done
        } else if checks.iter().all(|check| check.passed) {
            Self::Passed
        } else {
            Self::Failed
        }
    }

    /// An error is no result: it is never counted as a failure.
    pub fn is_error(self) -> bool {
        self.is_lost() || self == Self::Halted
    }

    /// The trial was tried, and lost to the transport, the device or a command.
    pub fn is_lost(self) -> bool {
        matches!(
            self,
            Self::TransportError | Self::DeviceError | Self::AgentError
        )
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
    /// The screen's part of that text. Rows that 0.1.0 wrote have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screen_text: Option<String>,
    /// What could be called, if that depended on the screen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offered: Option<Offer>,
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
    /// The element that the action named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The action was not carried out, and the model was told so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<NoiseKind>,
    /// For a `done`: whether the task's checks held just then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claim_held: Option<bool>,
}

impl StepRow {
    /// For a report, as in `tap(3) on button "Save"`.
    pub fn described(&self) -> String {
        self.described_in(&Edition::FIRST.wording.steps)
    }

    /// For a model, which must get its own edition's words.
    pub fn described_in(&self, words: &StepWording) -> String {
        let action = match &self.action {
            Some(action) => action.to_string(),
            None => words.no_action.into(),
        };
        match &self.target {
            Some(target) => words
                .action_on_target
                .fill(&[("action", &action), ("target", target)]),
            None => action,
        }
    }

    /// The same for the same input, even once the element's id has changed.
    pub fn described_without_id(&self) -> (Option<Action>, Option<&String>) {
        let action = self.action.clone().map(|action| match action {
            Action::Tap { .. } => Action::Tap { id: 0 },
            Action::Type { text, submit, .. } => Action::Type {
                text,
                id: None,
                submit,
            },
            other => other,
        });
        (action, self.target.as_ref())
    }
}

keywords! {
    pub enum InterventionKind {
        /// The agent was told that it is stuck.
        Notice = "notice",
        /// Steps were dropped from the history.
        Reset = "reset",
        /// The agent got a try with no history.
        Attempt = "attempt",
        /// Such a try changed the screen.
        Recovered = "recovered",
        /// None of them did.
        Ended = "ended",
        /// An action was not carried out.
        Refused = "refused",
        /// The agent asked for a review.
        Asked = "asked",
        /// The agent was left to go on.
        Continue = "continue",
        /// The reviewer's reply was no verdict, or named no listed step.
        UnusableVerdict = "unusable_verdict",
        /// Steps were undone.
        Rollback = "rollback",
        /// Undoing them did not bring back the same screen.
        RestoreDiffers = "restore_differs",
        /// The planner set a subgoal.
        Subgoal = "subgoal",
        /// The agent said that it had achieved the subgoal.
        Advance = "advance",
        /// Several steps towards it changed nothing.
        Stall = "stall",
        /// A step towards it was refused.
        Error = "error",
        /// The agent finished while it had a subgoal.
        Finish = "finish",
        /// A `done` passed its check.
        Accepted = "accepted",
        /// It failed its check.
        Rejected = "rejected",
        /// It was let through with no check.
        Unchecked = "unchecked",
    }
}

/// Something that a policy did. Steps count from 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Intervention {
    pub step: usize,
    /// It answered the step's action. Otherwise it came before the step's request.
    pub on_action: bool,
    pub policy: PolicyName,
    pub kind: InterventionKind,
    pub detail: String,
    /// For a rollback: the steps undone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depth: Option<usize>,
}

/// A call to a reviewer, a planner or a verifier. Its images are those of the steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Consult {
    pub step: usize,
    pub policy: PolicyName,
    pub sent_text: String,
    pub reply: Reply,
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub interventions: Vec<Intervention>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub consults: Vec<Consult>,
    /// Why a tool's screenshot could not be used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spoiled: Option<Spoiled>,
    /// In place of `steps`, for an arm that is a command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_agent: Option<OwnAgentRun>,
}

impl Trial {
    pub fn starting(system: String) -> Self {
        Self {
            started: crate::store::time::now(),
            outcome: Outcome::DeviceError,
            answer: None,
            error: None,
            checks: Vec::new(),
            system,
            steps: Vec::new(),
            spoiled: None,
            own_agent: None,
            interventions: Vec::new(),
            consults: Vec::new(),
        }
    }

    pub fn passed(&self) -> bool {
        self.outcome == Outcome::Passed
    }

    /// It ended in an error, and no model is known to have answered in it.
    pub fn is_false_start(&self) -> bool {
        let was_answered = match &self.own_agent {
            Some(run) => run.was_answered(),
            None => self.replies().next().is_some(),
        };
        self.outcome.is_error() && !was_answered
    }

    /// The user's own agent may have stopped short of its first screenshot, by a crash or at a
    /// limit. Its calls then say nothing of its treatment.
    pub fn was_cut_short(&self) -> bool {
        let sent_an_image = self
            .own_agent
            .as_ref()
            .is_some_and(OwnAgentRun::sent_an_image);
        let met_a_limit = matches!(self.outcome, Outcome::TimeLimit | Outcome::CostLimit);
        self.outcome.is_error() || (met_a_limit && !sent_an_image)
    }

    pub fn seconds(&self) -> f64 {
        match &self.own_agent {
            Some(run) => run.seconds,
            None => self.steps.iter().map(|step| step.seconds).sum(),
        }
    }

    /// `None` if the user's own agent did not say.
    pub fn step_count(&self) -> Option<f64> {
        match &self.own_agent {
            Some(run) => run.steps.map(|steps| steps as f64),
            None => Some(self.steps.len() as f64),
        }
    }

    pub fn replies(&self) -> impl Iterator<Item = &Reply> {
        let of_agent = self.steps.iter().map(|step| &step.reply);
        let of_policies = self.consults.iter().map(|consult| &consult.reply);
        of_agent.chain(of_policies)
    }

    /// `None` unless every call reported its tokens.
    pub fn tokens(&self) -> Option<f64> {
        if let Some(run) = &self.own_agent {
            return run.all_tokens();
        }
        let mut tokens = 0.0;
        for Reply { usage, .. } in self.replies() {
            tokens += usage.input_tokens? as f64 + usage.output_tokens? as f64;
        }
        Some(tokens)
    }

    /// `None` unless every call's cost is known.
    pub fn usd(&self) -> Option<f64> {
        if let Some(run) = &self.own_agent {
            return run.usd;
        }
        self.replies().map(|reply| reply.usage.usd).sum()
    }
}
