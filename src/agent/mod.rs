//! The agent loop: observe, ask, execute, report truthfully, repeat. All its I/O is here; policies do none.

mod answer;
mod cover;
mod executor;
mod history;
mod observation;
mod orders;
pub mod policy;
pub mod prompts;
pub mod replay;

use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use optotype_image::Encoded;
use serde_json::Value;

pub use self::answer::action_in;
pub use self::history::{History, Sight};
use crate::agent::cover::cover;
use crate::agent::executor::{Effect, Executor};
use crate::agent::observation::Observation;
use crate::agent::orders::InForce;
use crate::device::Device;
use crate::model::{CallError, Caller, Request};
use crate::schema::action::Action;
use crate::schema::arm::{Arm, LoopRules};
use crate::schema::noise::NoiseKind;
use crate::schema::policy::PolicyName;
use crate::schema::reply::{Reply, Stop};
use crate::schema::trial::{Outcome, SentImage, StepRow, Trial};
use crate::store::RunFolder;
use crate::task::Task;

pub struct Episode<'a> {
    pub edition: crate::editions::Edition,
    pub task: &'a Task,
    pub repeat: usize,
    /// Of the noise.
    pub seed: u64,
    pub arm: &'a Arm,
    pub rules: &'a LoopRules,
    pub caller: &'a Caller<'a>,
    pub folder: &'a RunFolder,
}

/// Why the loop stops.
enum End {
    Outcome(Outcome),
    Call(CallError),
    Failure(Error),
}

impl From<Error> for End {
    fn from(error: Error) -> Self {
        Self::Failure(error)
    }
}

/// A trial in progress.
struct Loop<'a> {
    episode: &'a Episode<'a>,
    device: &'a mut dyn Device,
    trial: &'a mut Trial,
    history: History,
    policies: Vec<InForce>,
    notes: Vec<String>,
    seen: Observation,
    /// For each step, if the arm can roll back.
    checkpoints: Vec<Value>,
    spent_usd: f64,
    step_started: Instant,
}

impl Episode<'_> {
    /// A failure of the device or the transport is an outcome, not an error: it says nothing about the arm.
    pub fn run(&self, device: &mut dyn Device) -> Result<Trial> {
        let mut trial = Trial::starting(prompts::system(self.arm, self.rules));
        let Err(end) = self.steps(device, &mut trial);
        (trial.outcome, trial.error) = match end {
            End::Outcome(outcome) => (outcome, None),
            End::Call(CallError::Transport(cause)) => (Outcome::TransportError, Some(cause)),
            End::Call(CallError::Halted(cause)) => (Outcome::Halted, Some(cause)),
            End::Failure(Error::Unavailable(cause)) => (Outcome::DeviceError, Some(cause)),
            End::Failure(error) => return Err(error),
        };
        Ok(trial)
    }

    fn steps(
        &self,
        device: &mut dyn Device,
        trial: &mut Trial,
    ) -> Result<std::convert::Infallible, End> {
        self.task.prepare(device, !self.rules.agent_opens_page)?;
        let (step_started, seen) = (Instant::now(), Observation::take(device, self.arm)?);
        let history = History::new(
            self.arm,
            self.rules,
            prompts::task(&self.task.definition, self.rules),
        );
        let (policies, notes, checkpoints) =
            (InForce::all(&self.arm.policy), Vec::new(), Vec::new());
        let mut running = Loop {
            episode: self,
            device,
            trial,
            history,
            policies,
            notes,
            seen,
            checkpoints,
            spent_usd: 0.0,
            step_started,
        };
        loop {
            running.step()?;
        }
    }
}

impl Loop<'_> {
    fn step(&mut self) -> Result<(), End> {
        let Episode { arm, rules, .. } = self.episode;
        if let Some(spoiled) = self.seen.spoiled.take() {
            let cause = format!("{} {}", spoiled.message, spoiled.fix);
            self.trial.spoiled = Some(spoiled);
            return Err(Error::Unavailable(cause).into());
        }
        if self.has_no_call_left() {
            return Err(End::Outcome(Outcome::StepLimit));
        }
        self.before_request()?;
        if arm.has(PolicyName::Rollback) {
            self.checkpoints.push(self.device.checkpoint()?);
        }
        let hidden: Vec<usize> = self
            .policies
            .iter()
            .flat_map(|policy| policy.hidden.clone())
            .collect();
        let (request, sent_text) = self.history.request(
            &self.trial.steps,
            &hidden,
            &std::mem::take(&mut self.notes),
            &self.seen.sight,
        );
        let reply = self.call(&request)?;
        let action = action_in(self.episode.edition, arm, &reply, rules);
        self.history.sights.push(self.seen.sight.clone());
        self.trial.steps.push(StepRow {
            image: request
                .images()
                .last()
                .map(|image| self.keep(image))
                .transpose()?,
            images_in_request: request.images().count(),
            signature: self.seen.signature.clone(),
            target: action
                .as_ref()
                .ok()
                .and_then(|action| self.seen.target_of(action)),
            action: action.clone().ok(),
            capture_seconds: std::mem::take(&mut self.seen.capture_seconds),
            sent_text,
            reply,
            ..StepRow::default()
        });
        let ending = self.conclude(&action);
        self.latest().seconds = std::mem::replace(&mut self.step_started, Instant::now())
            .elapsed()
            .as_secs_f64();
        match ending {
            Ok(()) | Err(End::Outcome(_)) if self.trial.seconds() > rules.max_seconds => {
                Err(End::Outcome(Outcome::TimeLimit))
            }
            ending => ending,
        }
    }

    /// Ends the trial, or carries the action out and looks again.
    fn conclude(&mut self, action: &Result<Action, String>) -> Result<(), End> {
        if self.latest().reply.stop == Stop::Refused {
            return Err(End::Outcome(Outcome::Refused));
        }
        let was_covered = self.episode.arm.covers_pages() && cover(self.device, "isUp")?;
        let checks = match action {
            Ok(Action::Done { answer }) => self.episode.task.check(self.device, answer)?,
            _ => Vec::new(),
        };
        self.latest().claim_held =
            (!checks.is_empty()).then(|| checks.iter().all(|check| check.passed));
        let effect = match action {
            Err(problem) => Effect::refused(problem),
            Ok(action) => match (self.before_action(action, &checks)?, action) {
                (Some(effect), _) => effect,
                (None, Action::Done { answer }) => {
                    (self.trial.answer, self.trial.checks) = (Some(answer.clone()), checks);
                    return Err(End::Outcome(Outcome::of_checks(&self.trial.checks)));
                }
                (None, action) => self.execute(action, was_covered)?,
            },
        };
        if was_covered {
            cover(self.device, "endDelay")?;
        }
        if let Some(kind @ (NoiseKind::Delay | NoiseKind::Popup)) = self.latest().noise {
            cover(self.device, kind.word())?;
        }
        let before = std::mem::replace(
            &mut self.seen,
            Observation::take(self.device, self.episode.arm)?,
        );
        let (changed, notices) = (
            self.seen.signature != before.signature,
            self.device.take_notices(),
        );
        let capture_seconds = std::mem::take(&mut self.seen.capture_seconds);
        let step = self.latest();
        (step.changed, step.refused) = (Some(changed), effect.refused);
        step.effect = Some(prompts::effect(&effect.report, &notices, changed));
        step.tapped = effect
            .tapped
            .map(|point| before.to_screen.inverse().apply(point));
        step.capture_seconds += capture_seconds;
        Ok(())
    }

    fn execute(&mut self, action: &Action, is_covered: bool) -> Result<Effect> {
        let Episode {
            task,
            repeat,
            seed,
            arm,
            rules,
            ..
        } = self.episode;
        let (pair, step) = (
            format!("{} {repeat}", task.definition.id),
            self.trial.steps.len(),
        );
        let noise = arm
            .noise
            .as_ref()
            .filter(|_| action.is_input())
            .and_then(|noise| noise.at(*seed, &pair, step));
        let times = match noise {
            // A cover takes taps itself; swiping and leaving would get past it.
            _ if is_covered && !matches!(action, Action::Tap { .. } | Action::Click { .. }) => 0,
            Some(NoiseKind::Unexecuted) => 0,
            Some(NoiseKind::Repeat) => 2,
            _ => 1,
        };
        let effect = Executor {
            task: &task.definition,
            arm,
            rules,
            times,
        }
        .execute(self.device, action, &self.seen)?;
        self.latest().noise = noise.filter(|_| !effect.refused);
        Ok(effect)
    }

    fn latest(&mut self) -> &mut StepRow {
        self.trial.steps.last_mut().expect("a step is under way")
    }

    fn has_no_call_left(&self) -> bool {
        self.trial.steps.len() + self.trial.consults.len() >= self.episode.rules.max_steps
    }

    /// Any call to the model, the agent's or a policy's, within the trial's limits.
    fn call(&mut self, request: &Request) -> Result<Reply, End> {
        let Episode {
            task,
            repeat,
            arm,
            rules,
            caller,
            ..
        } = self.episode;
        let (worst_usd, asked) = (caller.worst_usd(request), Instant::now());
        if self.has_no_call_left() {
            return Err(End::Outcome(Outcome::StepLimit));
        }
        if rules
            .max_usd
            .is_some_and(|most| self.spent_usd + worst_usd > most)
        {
            return Err(End::Outcome(Outcome::CostLimit));
        }
        let reply = caller
            .call(
                &format!("{}, repeat {repeat}, arm {}", task.definition.id, arm.name),
                request,
            )
            .map_err(End::Call)?;
        // Retries are the transport's time, so they must not run an arm out of its own.
        self.step_started += asked
            .elapsed()
            .saturating_sub(Duration::from_secs_f64(reply.seconds));
        self.spent_usd += reply.usage.usd.unwrap_or(worst_usd);
        Ok(reply)
    }

    /// Stores an image of a request, with the size that its own bytes declare.
    fn keep(&self, image: &Encoded) -> Result<SentImage> {
        Ok(SentImage {
            file: self.episode.folder.store(image)?,
            size: Encoded::sniff(image.bytes.to_vec())?.size,
        })
    }
}
