//! The loop.

use std::convert::Infallible;
use std::time::Duration;

use optotype_base::error::{Error, Result};

use super::answer::action_in;
use super::episode::Episode;
use super::executor::Effect;
use super::live_trial::{Ending, LiveTrial};
use super::prompts;
use super::rows::trial::{Outcome, Trial};
use super::task::definition::Checked;
use super::tools::action::Action;
use crate::device::{Device, DialogRule};
use crate::model::CallError;
use crate::model::reply::Stop;

/// How long after the last input a page that is still busy may yet pass its checks.
const LATE_ANSWER: Duration = Duration::from_secs(10);
const BETWEEN_CHECKS: Duration = Duration::from_millis(200);

impl Episode<'_> {
    /// A failure of the device or the transport is an outcome, not an error: it says nothing
    /// about the arm.
    pub fn run(&self, device: &mut dyn Device) -> Result<Trial> {
        let offer = self.arm.offer(self.rules);
        let mut trial = Trial::starting(prompts::system(self.arm, &offer, self.wording()));
        let Err(ending) = self.step_until_ended(device, &mut trial);
        (trial.outcome, trial.error) = match ending {
            Ending::Outcome(outcome) => (outcome, None),
            Ending::Call(CallError::Transport(cause)) => (Outcome::TransportError, Some(cause)),
            Ending::Call(CallError::Halted(cause)) => (Outcome::Halted, Some(cause)),
            Ending::Failure(Error::Unavailable(cause)) => (Outcome::DeviceError, Some(cause)),
            Ending::Failure(error) => return Err(error),
        };
        Ok(trial)
    }

    fn step_until_ended(
        &self,
        device: &mut dyn Device,
        trial: &mut Trial,
    ) -> Result<Infallible, Ending> {
        device.begin_trial()?;
        self.task
            .prepare(device, self.repeat, !self.rules.agent_opens_page)?;
        let mut live = LiveTrial::start(self, device, trial)?;
        loop {
            live.step()?;
        }
    }
}

impl LiveTrial<'_> {
    fn step(&mut self) -> Result<(), Ending> {
        let episode = self.episode;
        self.require_usable_screen()?;
        self.require_call_left()?;
        self.ask_policies_before_request()?;
        self.take_checkpoint()?;

        let prompt = self.next_prompt();
        let reply = self.call(&prompt.request)?;
        let action = action_in(episode.edition, episode.arm, &reply, episode.rules);
        self.record_step(prompt, reply, action.as_ref().ok())?;

        let acted = self.act(&action);
        self.record_time();
        let is_late = self.trial.seconds() > episode.rules.max_seconds;
        match acted {
            Ok(()) | Err(Ending::Outcome(_)) if is_late => Err(Outcome::TimeLimit.into()),
            acted => acted,
        }
    }

    /// Ends the trial, or carries the action out and looks again.
    fn act(&mut self, action: &Result<Action, String>) -> Result<(), Ending> {
        if self.latest_step().reply.stop == Stop::Refused {
            return Err(Outcome::Refused.into());
        }
        if !matches!(action, Ok(Action::Done { .. })) {
            self.look_before_action()?;
        }
        let is_covered = self.is_covered()?;
        let effect = match action {
            Err(problem) => Effect::refused(problem),
            Ok(Action::Done { answer }) => self.finish(answer)?,
            Ok(action) => match self.ask_policies_before_action(action, &[])? {
                Some(effect) => effect,
                None => self.execute(action, is_covered)?,
            },
        };
        self.update_cover(is_covered)?;
        Ok(self.look_and_record(&effect)?)
    }

    /// Ends the trial, unless a policy has something to tell the agent instead.
    fn finish(&mut self, answer: &str) -> Result<Effect, Ending> {
        let checks = self.grade(answer)?;
        if !checks.is_empty() {
            self.latest_step().claim_held = Some(checks.iter().all(|check| check.passed));
        }
        let done = Action::Done {
            answer: answer.into(),
        };
        if let Some(effect) = self.ask_policies_before_action(&done, &checks)? {
            return Ok(effect);
        }
        let outcome = Outcome::of_checks(&checks);
        self.trial.answer = Some(answer.into());
        self.trial.checks = checks;
        Err(outcome.into())
    }

    /// To finish with a dialog open is to cancel it.
    fn grade(&mut self, answer: &str) -> Result<Vec<Checked>> {
        self.device.meet_dialogs(DialogRule::Decline)?;
        let checks = loop {
            // Asked first, so that an answer which arrives during the checks is not missed.
            let is_early = self.last_input.is_some_and(|at| at.elapsed() < LATE_ANSWER);
            let may_change = is_early && self.device.activity()?.may_change;
            let checks = self.run_checks(answer)?;
            let mut failed = checks.iter().filter(|checked| !checked.passed).peekable();
            let waits_on_page =
                failed.peek().is_some() && failed.all(|checked| checked.check.reads_device());
            if !may_change || !waits_on_page {
                break checks;
            }
            std::thread::sleep(BETWEEN_CHECKS);
        };
        self.device.meet_dialogs(DialogRule::LeaveOpen)?;
        Ok(checks)
    }
}
