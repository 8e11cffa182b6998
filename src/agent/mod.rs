//! The agent loop: observe, ask, execute, report truthfully, repeat. All its I/O is here; policies do none.

mod executor;
mod history;
mod observation;
pub mod policy;
pub mod prompts;
mod settings;

use std::time::Instant;

use self::executor::{Effect, Executor};
use self::history::History;
use self::observation::Observation;
pub use self::settings::{Arm, Calibration, Protocol, Rules};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::imaging::Encoded;
use crate::model::{CallError, Caller, Reply, Stop};
use crate::record::RunFolder;
use crate::record::trial::{Outcome, SentImage, StepRow, Trial};
use crate::reply::action::{Action, call_in_text};
use crate::reply::without_thinking;
use crate::task::Task;

pub struct Episode<'a> {
    pub task: &'a Task,
    pub arm: &'a Arm,
    pub rules: &'a Rules,
    pub caller: &'a Caller<'a>,
    pub folder: &'a RunFolder,
    /// Names the trial in the log of attempts.
    pub name: &'a str,
}

impl Episode<'_> {
    /// A failure of the browser or the transport is an outcome, not an error: it says nothing about the arm.
    pub fn run(&self, device: &mut dyn Device) -> Result<Trial> {
        let mut trial = Trial::starting(prompts::system(self.arm, self.rules));
        (trial.outcome, trial.error) = match self.steps(device, &mut trial) {
            Ok(Ok(outcome)) => (outcome, None),
            Ok(Err(CallError::Transport(cause))) => (Outcome::TransportError, Some(cause)),
            Ok(Err(CallError::Halted(cause))) => (Outcome::Halted, Some(cause)),
            Err(Error::Unavailable(cause)) => (Outcome::DeviceError, Some(cause)),
            Err(error) => return Err(error),
        };
        Ok(trial)
    }

    fn steps(&self, device: &mut dyn Device, trial: &mut Trial) -> Result<Result<Outcome, CallError>> {
        let (task, rules) = (self.task, self.rules);
        task.prepare(device, !rules.agent_opens_page)?;
        let mut history = History::new(self.arm, rules, trial.system.clone(), prompts::task(&task.definition, rules));
        let mut started = Instant::now();
        let mut seen = Observation::take(device, self.arm)?;
        let (mut spent, mut first_capture) = (0.0, seen.capture_seconds);
        loop {
            if let Some(spoiled) = seen.spoiled.take() {
                let cause = format!("{} {}", spoiled.message, spoiled.fix);
                trial.spoiled = Some(spoiled);
                return Err(Error::Unavailable(cause));
            }
            if trial.steps.len() >= rules.max_steps {
                return Ok(Ok(Outcome::StepLimit));
            }
            let notes = self.arm.policy.iter().filter_map(|policy| policy.build().note(&trial.steps)).collect();
            let (request, sent_text) = history.next_request(&seen, notes);
            let worst_usd = self.caller.worst_usd(&request);
            if rules.max_usd.is_some_and(|most| spent + worst_usd > most) {
                return Ok(Ok(Outcome::CostLimit));
            }
            let asked = Instant::now();
            let reply = match self.caller.call(self.name, &request) {
                Ok(reply) => reply,
                Err(error) => return Ok(Err(error)),
            };
            // Retries are the transport's time, so they must not run an arm out of its own.
            started += asked.elapsed().saturating_sub(std::time::Duration::from_secs_f64(reply.seconds));

            let action = self.action_in(&reply);
            spent += reply.usage.usd.unwrap_or(worst_usd);
            trial.steps.push(StepRow {
                image: request.images().last().map(|image| self.keep(image)).transpose()?,
                images_in_request: request.images().count(),
                signature: seen.signature.clone(),
                action: action.clone().ok(),
                capture_seconds: std::mem::take(&mut first_capture),
                sent_text,
                reply,
                ..StepRow::default()
            });
            let step = trial.steps.last_mut().expect("one was just added");
            let ending = match &action {
                _ if step.reply.stop == Stop::Refused => Some(Outcome::Refused),
                Ok(Action::Done { answer }) => {
                    trial.answer = Some(answer.clone());
                    Some(Outcome::Done)
                }
                _ => {
                    seen = self.act(device, &action, &seen, step)?;
                    history.record(step);
                    None
                }
            };
            step.seconds = std::mem::replace(&mut started, Instant::now()).elapsed().as_secs_f64();
            match ending {
                _ if trial.seconds() > rules.max_seconds => return Ok(Ok(Outcome::TimeLimit)),
                Some(Outcome::Done) => {
                    trial.checks = task.check(device, trial.answer.as_deref().unwrap_or_default())?;
                    return Ok(Ok(Outcome::of_checks(&trial.checks)));
                }
                Some(outcome) => return Ok(Ok(outcome)),
                None => {}
            }
        }
    }

    /// Executes an action, looks again, and notes in `step` what came of it.
    fn act(
        &self,
        device: &mut dyn Device,
        action: &Result<Action, String>,
        seen: &Observation,
        step: &mut StepRow,
    ) -> Result<Observation> {
        let effect = match action {
            Ok(action) => Executor { task: &self.task.definition, arm: self.arm, rules: self.rules, times: 1 }
                .execute(device, action, seen)?,
            Err(problem) => Effect::refused(problem),
        };
        let after = Observation::take(device, self.arm)?;
        let changed = after.signature != seen.signature;
        step.changed = Some(changed);
        step.effect = Some(prompts::effect(&effect.report, &device.take_notices(), changed));
        step.tapped = effect.tapped.map(|point| seen.to_screen.inverse().apply(point));
        step.capture_seconds += after.capture_seconds;
        Ok(after)
    }

    /// Stores an image of the request, with the size that its own bytes declare.
    fn keep(&self, image: &Encoded) -> Result<SentImage> {
        Ok(SentImage { file: self.folder.store(image)?, size: Encoded::sniff(image.bytes.to_vec())?.size })
    }

    /// The error is a problem to tell the model about.
    fn action_in(&self, reply: &Reply) -> Result<Action, String> {
        let written = || call_in_text(&reply.text).filter(|_| self.arm.protocol() == Protocol::Text);
        match reply.calls.first().cloned().or_else(written) {
            Some(call) => Action::from_call(&call, &self.arm.tools(self.rules)),
            None if reply.stop == Stop::Truncated => Err(prompts::CUT_OFF.into()),
            None => Ok(Action::Done { answer: without_thinking(&reply.text).trim().to_owned() }),
        }
    }
}
