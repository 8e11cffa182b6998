//! Runs an agent's trials in order, recording each as it ends.

pub mod connector;
mod devices;
pub mod own_agent;
mod recording;
pub mod schedule;
mod shown_errors;

use std::collections::BTreeMap;

use optotype_base::error::{Error, Result, reject};
use optotype_base::geom::Size;
use optotype_chart::screen::Screen;
use optotype_image::Encoded;

use self::connector::Connector;
use self::devices::Devices;
use self::own_agent::{CommandAccount, CommandRules, OwnAgent, prices_of};
pub use self::recording::ChangedFiles;
use self::recording::{ErrorsInARow, Recorder};
use self::schedule::ScheduledTrial;
use self::shown_errors::ShownErrors;
use super::Episode;
use super::arm::{Arm, LoopRules};
use super::rows::episodes::{Episodes, Event, Slot, TrialRow, final_try, settled_try};
use super::rows::loading::load_episodes;
use super::rows::trial::Outcome;
use super::task::preflight::{doubtful_pages, has_scripts, require_sound_scripts};
use super::task::{Task, rehearse};
use crate::device::Site;
use crate::device::spec::{Capture, DeviceSpec};
use crate::editions::Edition;
use crate::model::cost::{Limits, Prices};
use crate::model::provider::{ProviderRules, Rule};
use crate::model::spec::ModelSpec;
use crate::model::spending::Account;
use crate::model::{Caller, Model, Sitting};
use crate::render::progress::{Progress, note, warn_of_the_mouse};
use crate::store::time::now;
use crate::store::{EVENTS, Journal, RunFolder, TRIALS};

/// An arm, with the prices that the user gave for its model.
pub struct PricedArm {
    pub arm: Arm,
    pub prices: Option<Prices>,
}

/// What holds for the model calls of every arm.
pub struct CallRules<'a> {
    pub edition: Edition,
    pub providers: &'a ProviderRules,
    pub limits: Limits,
    /// Requests for one call before giving up on it.
    pub attempts: u32,
    /// `None` where no arm can be a command.
    pub commands: Option<CommandRules>,
}

/// The trials of a run, and when to stop short of them.
pub struct Agenda<'a> {
    pub edition: Edition,
    pub tasks: &'a [Task],
    pub rules: &'a LoopRules,
    pub trials: Vec<ScheduledTrial>,
    pub noise_seed: u64,
    /// How often a trial that ends in an error is run again.
    pub retries: usize,
    /// A reason not to go on after a trial, given the run so far.
    pub reason_to_stop: &'a dyn Fn(&Episodes, &TrialRow) -> Option<String>,
    pub early_stop: Option<EarlyStop<'a>>,
}

/// Once it has come, no more trials of one stratum are run.
pub struct EarlyStop<'a> {
    pub stratum: &'a str,
    /// Given the run so far.
    pub has_come: &'a dyn Fn(&Episodes) -> bool,
}

impl<'a> Agenda<'a> {
    /// The stratum whose remaining trials are not to be run.
    fn stopped_stratum(&self, so_far: &Episodes) -> Option<&'a str> {
        let stop = self.early_stop.as_ref()?;
        (stop.has_come)(so_far).then_some(stop.stratum)
    }
}

/// The models and a device, ready before a run folder is made.
pub struct TrialRunner<'a> {
    arms: Vec<ConnectedArm>,
    models: Vec<ConnectedModel>,
    devices: Devices<'a>,
    /// Of the first device that an arm uses, as is the screen.
    device_name: String,
    screen: Screen,
    /// Where commands' calls are forwarded.
    upstream_host: Option<String>,
    limits: Limits,
    attempts: u32,
    tasks_are_checked: bool,
    /// If set, each row notes the files that had changed.
    pub watch: Option<ChangedFiles>,
}

struct ConnectedArm {
    arm: Arm,
    actor: Actor,
    provider_rule: Option<Rule>,
    prices: Option<Prices>,
}

enum Actor {
    /// Our loop, with the model at this place in the runner's list.
    Loop(usize),
    Command(Box<OwnAgent>),
}

type ConnectedModel = (ModelSpec, Box<dyn Model>);

impl<'a> TrialRunner<'a> {
    pub fn connect(
        connector: &'a dyn Connector,
        arms: Vec<PricedArm>,
        screen: Option<Screen>,
        calls: &CallRules<'_>,
    ) -> Result<Self> {
        let mut connected = Vec::new();
        let mut models = Vec::new();
        for PricedArm { arm, prices } in arms {
            let prices = prices_of(&arm, prices);
            calls.limits.check(prices)?;
            let actor = match arm.command.as_ref().zip(calls.commands.as_ref()) {
                Some((line, rules)) => Actor::Command(OwnAgent::of(&arm, line, rules)?.into()),
                None => Actor::Loop(connect_once(
                    connector,
                    &arm.model,
                    calls.edition,
                    &mut models,
                )?),
            };
            connected.push(ConnectedArm {
                actor,
                provider_rule: calls.providers.for_model(&arm.model)?,
                arm,
                prices,
            });
        }
        let mut specs = connected.iter().map(|each| &each.arm.device);
        if let Some(desktop) = specs.find(|spec| spec.moves_the_mouse()) {
            warn_of_the_mouse(desktop);
        }
        let mut devices = Devices::new(connector, screen);
        let (device_name, screen) = match first_of_our_loop(&connected) {
            Some(arm) => {
                let device = devices.for_arm(arm)?;
                (device.name(), device.screen())
            }
            None => (
                String::new(),
                screen.unwrap_or(calls.edition.default_screen()),
            ),
        };
        let upstream = calls
            .commands
            .as_ref()
            .and_then(|rules| rules.forward.as_ref());
        Ok(Self {
            device_name,
            screen,
            upstream_host: upstream.map(|upstream| upstream.host().to_owned()),
            arms: connected,
            models,
            devices,
            limits: calls.limits,
            attempts: calls.attempts,
            tasks_are_checked: false,
            watch: None,
        })
    }

    pub fn screen(&self) -> Screen {
        self.screen
    }

    /// The size of the first arm's screenshots as its device sends them, if it sends one.
    pub fn captured_size(&mut self) -> Result<Option<Size>> {
        let device = self.devices.for_arm(&self.arms[0].arm)?;
        device.reset(Site::Empty)?;
        let image = Encoded::sniff(device.screenshot()?.file);
        Ok(image.ok().map(|image| image.size))
    }

    /// Refuses a task whose script does not compile, whose command is broken, or whose start page
    /// does not load.
    pub fn check_tasks(&mut self, tasks: &[&Task]) -> Result<()> {
        if tasks.iter().any(|task| has_scripts(task)) {
            self.check_scripts(tasks)?;
        }
        rehearse(tasks)?;
        self.check_start_pages(tasks)?;
        self.tasks_are_checked = true;
        Ok(())
    }

    fn check_scripts(&mut self, tasks: &[&Task]) -> Result<()> {
        if let Some(arm) = first_of_our_loop(&self.arms)
            && arm.device.capture() == Capture::Chromium
        {
            return require_sound_scripts(tasks, self.devices.for_arm(arm)?);
        }
        // A phone or a server is left alone. With no Chromium here, each trial compiles its own.
        let connector = self.devices.connector;
        match connector.device(&DeviceSpec::default(), None, None) {
            Ok(mut browser) => require_sound_scripts(tasks, &mut *browser),
            Err(_) => Ok(()),
        }
    }

    fn check_start_pages(&mut self, tasks: &[&Task]) -> Result<()> {
        let arm = first_of_our_loop(&self.arms);
        for page in doubtful_pages(tasks)? {
            match arm.map(|arm| (arm, arm.device.capture())) {
                Some((arm, Capture::Chromium)) => {
                    page.require_loads_in(self.devices.for_arm(arm)?)?;
                }
                Some((_, Capture::Mcp | Capture::Commands)) | None
                    if page.is_on_this_machine() && page.status.is_some() =>
                {
                    reject!("{}", page.described())
                }
                // The device may have a network or a login that this machine lacks.
                _ => note(&format!(
                    "Unless the device gets another answer, {}.",
                    page.described()
                )),
            }
        }
        Ok(())
    }

    /// The tasks that have a trial still to run.
    fn open_tasks<'t>(&self, agenda: &Agenda<'t>, episodes: &Episodes) -> Vec<&'t Task> {
        let settled = episodes.all_final(agenda.retries);
        let stopped = agenda.stopped_stratum(episodes);
        let mut open = BTreeMap::new();
        for trial in &agenda.trials {
            let task = &agenda.tasks[trial.task];
            let slot = slot_of(task, trial.repeat, &self.arms[trial.arm].arm);
            if !settled.contains_key(&slot) && stopped != Some(&task.definition.stratum) {
                open.insert(trial.task, task);
            }
        }
        open.into_values().collect()
    }

    /// As scheduled, but pairs that only wait to be tried again come after those never finished.
    fn in_order(&self, agenda: &Agenda<'_>, episodes: &Episodes) -> Vec<ScheduledTrial> {
        let settled = episodes.all_settled(agenda.retries);
        let mut trials = agenda.trials.clone();
        // Pairs with no result would stand in the way of a stop.
        if agenda.early_stop.is_some() {
            return trials;
        }
        trials.sort_by_cached_key(|trial| {
            let task = &agenda.tasks[trial.task];
            let mut arms = self.arms.iter();
            arms.all(|each| settled.contains_key(&slot_of(task, trial.repeat, &each.arm)))
        });
        trials
    }

    /// Runs the trials that are not final. A reason for stopping early is recorded, not returned.
    pub fn run(mut self, folder: &RunFolder, agenda: &Agenda<'_>) -> Result<()> {
        if !self.tasks_are_checked {
            self.check_tasks(&self.open_tasks(agenda, &load_episodes(folder)?))?;
        }
        for (_, model) in &self.models {
            model.begin(&Sitting::of(folder, false))?;
        }
        let events = folder.journal(EVENTS)?;
        let hosts = self.models.iter().filter_map(|(_, model)| model.host());
        events.append(&Event::Start {
            at: now(),
            browser: self.device_name.clone(),
            rules: self.provider_rules(),
            hosts: hosts.chain(self.upstream_host.clone()).collect(),
        })?;
        match self.run_until_stopped(folder, &events, agenda)? {
            Some(reason) => events.append(&Event::Halt { reason }),
            None => Ok(()),
        }
    }

    fn provider_rules(&self) -> BTreeMap<String, Rule> {
        let mut rules = BTreeMap::new();
        for connected in &self.arms {
            if let Some(rule) = &connected.provider_rule {
                rules.insert(connected.arm.name.clone(), rule.clone());
            }
        }
        rules
    }

    /// Returns why it stopped early, if it did.
    fn run_until_stopped(
        &mut self,
        folder: &RunFolder,
        events: &Journal,
        agenda: &Agenda<'_>,
    ) -> Result<Option<String>> {
        let trials = folder.journal(TRIALS)?;
        let account = Account::open(folder, self.limits, self.attempts)?;
        let mut players = Vec::new();
        for arm in &self.arms {
            players.push(match &arm.actor {
                Actor::Command(agent) => {
                    let its_own = CommandAccount::open(&arm.arm.name, arm.prices, folder, &account);
                    Player::Command(agent, its_own?)
                }
                Actor::Loop(model) => {
                    let (_, model) = &self.models[*model];
                    let caller = account.caller(&**model, arm.provider_rule.clone(), arm.prices);
                    Player::Loop(caller.into())
                }
            });
        }

        let episodes = load_episodes(folder)?;
        for row in &episodes.rows {
            if let Some(reason) = (agenda.reason_to_stop)(&episodes, row) {
                return Ok(Some(reason));
            }
        }

        let earlier_tries = episodes.tries();
        let progress = Progress::new("Trials", agenda.trials.len());
        let recorder = Recorder {
            start: episodes.starts,
            trials: &trials,
            events,
            watch: self.watch.as_ref(),
        };
        let mut errors = ErrorsInARow::default();
        let mut shown = ShownErrors::default();
        let mut so_far = Episodes {
            rows: episodes.rows.clone(),
            ..Episodes::default()
        };
        let mut stopped = agenda.stopped_stratum(&so_far);
        for scheduled in self.in_order(agenda, &episodes) {
            let task = &agenda.tasks[scheduled.task];
            if stopped == Some(&task.definition.stratum) {
                continue;
            }
            let arm = &self.arms[scheduled.arm].arm;
            let repeat = scheduled.repeat;
            let slot = slot_of(task, repeat, arm);
            let earlier = earlier_tries.get(&slot).map_or(&[][..], Vec::as_slice);
            let is_tried_again = settled_try(earlier, agenda.retries).is_some();
            let mut latest = Vec::new();
            while is_due(earlier, &latest, agenda.retries) {
                let (row, halted) = match &players[scheduled.arm] {
                    Player::Command(agent, its_account) => {
                        if let Err(reason) = account.budget.count_call() {
                            return Ok(Some(reason));
                        }
                        let row =
                            recorder.record(slot, true, || agent.run(task, repeat, its_account))?;
                        let halted = its_account.reason_to_stop(&row.trial);
                        (row, halted)
                    }
                    Player::Loop(caller) => {
                        let device = match self.devices.for_arm(arm) {
                            Err(Error::Unavailable(reason)) => return Ok(Some(reason)),
                            device => device?,
                        };
                        let episode = Episode {
                            edition: agenda.edition,
                            task,
                            repeat,
                            seed: agenda.noise_seed,
                            arm,
                            rules: agenda.rules,
                            caller,
                            folder,
                        };
                        let row = recorder.record(slot, false, || episode.run(device))?;
                        (row, caller.halted().map(str::to_owned))
                    }
                };
                // The result of a single trial gives its error anyway.
                if agenda.trials.len() > 1 {
                    shown.show(&row);
                }
                // Tasks that always end in an error must not keep a resumed run from the rest.
                if !is_tried_again {
                    errors.count(&row);
                }

                let reason = halted
                    .or_else(|| errors.reason_to_give_up(&row))
                    .or_else(|| (agenda.reason_to_stop)(&episodes, &row));
                if reason.is_some() {
                    return Ok(reason);
                }
                let is_broken = row.trial.outcome == Outcome::DeviceError;
                if is_broken || arm.device.is_fresh_for_each_trial() {
                    self.devices.stop();
                }
                latest.push(row);
            }
            if !latest.is_empty() && agenda.early_stop.is_some() {
                so_far.rows.extend(latest);
                stopped = agenda.stopped_stratum(&so_far);
            }
            progress.advance();
        }
        Ok(None)
    }
}

/// Whether a trial is to be run, given its tries in earlier starts and in this one.
fn is_due(earlier: &[&TrialRow], latest: &[TrialRow], retries: usize) -> bool {
    let tries = Vec::from_iter(earlier.iter().copied().chain(latest));
    if latest.is_empty() {
        final_try(tries.iter().map(|row| row.ending()), retries).is_none()
    } else {
        settled_try(&tries, retries).is_none()
    }
}

/// The model's place in `models`, to which it is added unless another arm has it too.
/// Arms never share an examinee.
fn connect_once(
    connector: &dyn Connector,
    spec: &ModelSpec,
    edition: Edition,
    models: &mut Vec<ConnectedModel>,
) -> Result<usize> {
    if let Some(index) = models.iter().position(|(known, _)| known == spec)
        && !spec.is_examinee()
    {
        return Ok(index);
    }
    models.push((spec.clone(), connector.model(spec, edition)?));
    Ok(models.len() - 1)
}

/// What runs an arm's trials in one start of the run.
enum Player<'a> {
    Loop(Box<Caller<'a>>),
    Command(&'a OwnAgent, CommandAccount<'a>),
}

fn first_of_our_loop(arms: &[ConnectedArm]) -> Option<&Arm> {
    let mut arms = arms.iter().map(|connected| &connected.arm);
    arms.find(|arm| arm.command.is_none())
}

fn slot_of<'a>(task: &'a Task, repeat: usize, arm: &'a Arm) -> Slot<'a> {
    Slot {
        task: &task.definition.id,
        repeat,
        arm: &arm.name,
    }
}
