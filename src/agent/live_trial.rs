//! A trial in progress: its state, its limits, and what each step writes down.

use std::mem;
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result};
use optotype_image::Encoded;
use serde_json::Value;

use super::episode::Episode;
use super::executor::{Effect, Executor};
use super::history::{History, Prompt};
use super::look::Frame;
use super::observation::{Observation, unless_dialog};
use super::policy::ActivePolicy;
use super::policy::noise::cover::CoverCall;
use super::policy::noise::{NoiseKind, cover};
use super::policy::settings::PolicyName;
use super::prompts;
use super::rows::trial::{Outcome, SentImage, StepRow, Trial};
use super::screens::Screens;
use super::task::definition::Checked;
use super::tools::action::Action;
use crate::device::{Device, DialogRule};
use crate::model::reply::Reply;
use crate::model::{CallError, Request};

const LONGEST_TIMER: Duration = Duration::from_secs(5);
const REDRAWING: Duration = Duration::from_millis(100);

/// Why the loop stops.
pub enum Ending {
    Outcome(Outcome),
    Call(CallError),
    Failure(Error),
}

impl From<Outcome> for Ending {
    fn from(outcome: Outcome) -> Self {
        Self::Outcome(outcome)
    }
}

impl From<Error> for Ending {
    fn from(error: Error) -> Self {
        Self::Failure(error)
    }
}

pub struct LiveTrial<'a> {
    pub episode: &'a Episode<'a>,
    pub device: &'a mut dyn Device,
    pub trial: &'a mut Trial,
    pub history: History<'a>,
    pub policies: Vec<ActivePolicy>,
    /// For the next request alone.
    pub notes: Vec<String>,
    /// The screen now.
    pub seen: Observation,
    /// For each step, if the arm can roll back.
    pub checkpoints: Vec<Value>,
    /// When the device was last sent anything.
    pub last_input: Option<Instant>,
    screens: Screens,
    spent_usd: f64,
    step_started: Instant,
}

impl<'a> LiveTrial<'a> {
    pub fn start(
        episode: &'a Episode<'a>,
        device: &'a mut dyn Device,
        trial: &'a mut Trial,
    ) -> Result<Self> {
        let Episode { arm, rules, .. } = episode;
        let step_started = Instant::now();
        let mut screens = Screens::default();
        device.meet_dialogs(DialogRule::LeaveOpen)?;
        let seen = screens.recognise(Observation::take(device, episode, None)?, None)?;
        Ok(Self {
            episode,
            device,
            trial,
            history: History::new(arm, rules, &episode.task.definition, episode.wording()),
            policies: ActivePolicy::in_acting_order(&arm.policy, episode.wording()),
            notes: Vec::new(),
            seen,
            checkpoints: Vec::new(),
            last_input: None,
            screens,
            spent_usd: 0.0,
            step_started,
        })
    }

    pub fn latest_step(&mut self) -> &mut StepRow {
        self.trial.steps.last_mut().expect("a step is under way")
    }

    /// Takes a new look at the screen, and returns the one before.
    pub fn look(&mut self) -> Result<Observation> {
        let can_look_again = self.device.can_look_again();
        let last_image = self.seen.sight.image.as_ref();
        let mut take = || Observation::take(self.device, self.episode, last_image);
        let first = take()?;
        let now = match can_look_again {
            true => self.screens.recognise(first, Some(&mut take))?,
            false => self.screens.recognise(first, None)?,
        };
        Ok(mem::replace(&mut self.seen, now))
    }

    /// What has changed while the model was thinking is not its action's doing.
    pub fn look_before_action(&mut self) -> Result<()> {
        if self.device.can_look_again()
            && let Ok(shot) = unless_dialog(self.device, |device| device.screenshot())?
        {
            let frame = Frame::new(shot.file, self.device);
            self.screens.see_before_action(frame);
        }
        Ok(())
    }

    /// An input that has changed nothing may have started a timer that will.
    fn look_again_if_answer_is_due(&mut self) -> Result<()> {
        let due = Duration::from_millis(self.device.activity()?.answer_due_ms);
        if !due.is_zero() {
            std::thread::sleep(due.min(LONGEST_TIMER) + REDRAWING);
            self.look()?;
        }
        Ok(())
    }

    pub fn require_usable_screen(&mut self) -> Result<()> {
        let Some(spoiled) = self.seen.spoiled.take() else {
            return Ok(());
        };
        let cause = format!("{} {}", spoiled.message, spoiled.fix);
        self.trial.spoiled = Some(spoiled);
        Err(Error::Unavailable(cause))
    }

    pub fn has_call_left(&self) -> bool {
        self.trial.steps.len() + self.trial.consults.len() < self.episode.rules.max_steps
    }

    pub fn require_call_left(&self) -> Result<(), Ending> {
        if !self.has_call_left() {
            return Err(Outcome::StepLimit.into());
        }
        Ok(())
    }

    pub fn take_checkpoint(&mut self) -> Result<()> {
        if self.episode.arm.has(PolicyName::Rollback) {
            // The page behind a dialog is as it was when the dialog was set off.
            let taken = unless_dialog(self.device, |device| device.checkpoint())?;
            let earlier = || self.checkpoints.last().cloned().unwrap_or_default();
            let checkpoint = taken.unwrap_or_else(|_| earlier());
            self.checkpoints.push(checkpoint);
        }
        Ok(())
    }

    pub fn next_prompt(&mut self) -> Prompt {
        let notes = mem::take(&mut self.notes);
        let mut hidden = Vec::new();
        for policy in &self.policies {
            hidden.extend(&policy.hidden_steps);
        }
        self.history
            .prompt(&self.trial.steps, &hidden, &notes, &self.seen.sight)
    }

    /// Any call to the model, the agent's or a policy's, within the trial's limits.
    pub fn call(&mut self, request: &Request) -> Result<Reply, Ending> {
        let episode = self.episode;
        self.require_call_left()?;
        let worst_usd = episode.caller.worst_usd(request);
        if let Some(most_usd) = episode.rules.max_usd
            && self.spent_usd + worst_usd > most_usd
        {
            return Err(Outcome::CostLimit.into());
        }
        let label = format!(
            "{}, repeat {}, arm {}",
            episode.task.definition.id, episode.repeat, episode.arm.name
        );
        let asked = Instant::now();
        let reply = episode.caller.call(&label, request).map_err(Ending::Call)?;
        // Retries are the transport's time, so they must not run an arm out of its own.
        // An answer that was kept from before a resume comes at once, and counts as it did then.
        let answering = Duration::from_secs_f64(reply.seconds);
        let but_for_the_call = self.step_started + asked.elapsed();
        self.step_started = but_for_the_call
            .checked_sub(answering)
            .unwrap_or(self.step_started);
        self.spent_usd += reply.usage.usd.unwrap_or(worst_usd);
        Ok(reply)
    }

    /// The time that a task's commands take is not the agent's.
    pub fn run_checks(&mut self, answer: &str) -> Result<Vec<Checked>> {
        let Episode { task, repeat, .. } = self.episode;
        let started = Instant::now();
        let checks = task.check(self.device, *repeat, answer);
        if task.definition.has_commands() {
            self.step_started += started.elapsed();
        }
        checks
    }

    pub fn record_step(
        &mut self,
        prompt: Prompt,
        reply: Reply,
        action: Option<&Action>,
    ) -> Result<()> {
        let newest_image = prompt.request.images().last();
        let words = &self.episode.wording().steps;
        let step = StepRow {
            image: newest_image.map(|image| self.store(image)).transpose()?,
            images_in_request: prompt.request.images().count(),
            sent_text: prompt.new_text,
            screen_text: Some(self.seen.sight.text.clone()),
            offered: self.seen.sight.offer.clone(),
            signature: self.seen.signature.clone(),
            reply,
            action: action.cloned(),
            target: action.and_then(|action| self.seen.target_of(action, words)),
            capture_seconds: mem::take(&mut self.seen.capture_seconds),
            ..StepRow::default()
        };
        self.trial.steps.push(step);
        self.history.sights.push(self.seen.sight.clone());
        Ok(())
    }

    /// Stores an image of a request, with the size that its own bytes declare.
    fn store(&self, image: &Encoded) -> Result<SentImage> {
        Ok(SentImage {
            file: self.episode.folder.store(image)?,
            size: Encoded::sniff(image.bytes.to_vec())?.size,
        })
    }

    pub fn record_time(&mut self) {
        let started = mem::replace(&mut self.step_started, Instant::now());
        self.latest_step().seconds = started.elapsed().as_secs_f64();
    }

    /// Looks at what an action left on the screen, and writes down what the model is to be told.
    pub fn look_and_record(&mut self, effect: &Effect) -> Result<()> {
        let wording = self.episode.wording();
        let before = self.look()?;
        if self.seen.signature == before.signature && !effect.refused {
            self.look_again_if_answer_is_due()?;
        }
        let changed = self.seen.signature != before.signature;
        let notices = self.device.take_notices();
        let capture_seconds = mem::take(&mut self.seen.capture_seconds);
        let report = effect.report(&wording.refusals);
        let to_image = before.to_screen.inverse();

        let step = self.latest_step();
        step.changed = Some(changed);
        step.refused = effect.refused;
        step.effect = Some(prompts::effect(&report, &notices, changed, wording));
        step.tapped = effect.tapped.map(|point| to_image.apply(point));
        step.capture_seconds += capture_seconds;
        Ok(())
    }

    /// Carries an action out, under whatever noise is due at this step.
    pub fn execute(&mut self, action: &Action, is_covered: bool) -> Result<Effect> {
        let noise = self.noise_for(action);
        // A cover takes taps itself; swiping and leaving would get past it.
        let is_blocked = is_covered && !matches!(action, Action::Tap { .. } | Action::Click { .. });
        let arrivals = match noise {
            _ if is_blocked => 0,
            Some(NoiseKind::Unexecuted) => 0,
            Some(NoiseKind::Repeat) => 2,
            _ => 1,
        };
        if *action != Action::Observe {
            self.last_input = Some(Instant::now());
        }
        let mut executor = Executor {
            episode: self.episode,
            device: self.device,
            seen: &self.seen,
            arrivals,
        };
        let effect = executor.execute(action)?;
        if !effect.refused {
            self.latest_step().noise = noise;
        }
        Ok(effect)
    }

    fn noise_for(&self, action: &Action) -> Option<NoiseKind> {
        if !action.is_input() {
            return None;
        }
        let episode = self.episode;
        let noise = episode.arm.noise.as_ref()?;
        let pair = format!("{} {}", episode.task.definition.id, episode.repeat);
        noise.at(episode.seed, &pair, self.trial.steps.len())
    }

    pub fn is_covered(&mut self) -> Result<bool> {
        Ok(self.episode.arm.covers_pages() && self.call_cover(CoverCall::IsUp)?)
    }

    /// A loading screen lasts for one step. Then this step's noise puts up its own cover.
    pub fn update_cover(&mut self, was_covered: bool) -> Result<()> {
        if was_covered {
            self.call_cover(CoverCall::EndDelay)?;
        }
        if let Some(show) = self.latest_step().noise.and_then(CoverCall::showing) {
            self.call_cover(show)?;
        }
        Ok(())
    }

    fn call_cover(&mut self, function: CoverCall) -> Result<bool> {
        let edition = self.episode.edition;
        let called = unless_dialog(self.device, |device| cover::call(device, function, edition))?;
        Ok(called.unwrap_or(false))
    }
}
