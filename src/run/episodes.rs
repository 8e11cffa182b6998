//! Runs an agent's trials in order, recording each as it ends.

use std::collections::BTreeMap;

use optotype_base::error::{Error, Result};
use optotype_base::seeded::Draws;
use optotype_chart::screen::Screen;

use crate::agent::Episode;
use crate::device::{Device, DeviceAccess};
use crate::model::{Caller, Model, Transport};
use crate::run::{Progress, remaining_budget};
use crate::schema::arm::{Arm, LoopRules};
use crate::schema::cost::{Limits, Prices};
use crate::schema::device::DeviceSpec;
use crate::schema::episodes::{Episodes, Event, TrialRow};
use crate::schema::model::ModelSpec;
use crate::schema::provider;
use crate::schema::provider::Rule;
use crate::schema::reply::Attempt;
use crate::schema::time::now;
use crate::schema::trial::Outcome;
use crate::store::{ATTEMPTS, EVENTS, RunFolder, TRIALS, load_episodes};
use crate::task::Task;

/// After this many device errors in a row, the browser or the task's site is taken to be broken.
const DEVICE_ERRORS_BEFORE_GIVING_UP: usize = 4;

/// One trial to run, by its place in the lists of tasks and arms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub task: usize,
    pub repeat: usize,
    pub arm: usize,
}

/// Each pair's arms back to back, forwards and backwards in turn, so that each arm precedes each other equally often.
pub fn schedule(strata: &[&str], repeats: usize, arms: usize, seed: u64) -> Vec<Slot> {
    let mut draws = Draws::new(seed, "schedule");
    let pairs = (0..repeats).flat_map(|repeat| {
        let mut tasks: Vec<usize> = (0..strata.len()).collect();
        draws.shuffle(&mut tasks);
        // A stratum's tasks run together, so that the alternation is even within each.
        tasks.sort_by_key(|&task| strata[task]);
        tasks.into_iter().map(move |task| (task, repeat))
    });
    let in_turn = |(index, (task, repeat))| {
        (0..arms).map(move |arm| Slot {
            task,
            repeat,
            arm: if index % 2 == 0usize {
                arm
            } else {
                arms - 1 - arm
            },
        })
    };
    pairs.enumerate().flat_map(in_turn).collect()
}

struct ReadyArm {
    arm: Arm,
    model: usize,
    rule: Option<Rule>,
    prices: Option<Prices>,
}

/// What an arm's device is started with: a server may be told the max edge.
type Start = (DeviceSpec, Option<u32>);

/// One device runs at a time, since arms may share a phone or a settings file.
struct Devices {
    screen: Option<Screen>,
    reach: DeviceAccess,
    live: Option<(Start, Box<dyn Device>)>,
}

impl Devices {
    fn for_arm(&mut self, arm: &Arm) -> Result<&mut dyn Device> {
        let edge = arm
            .path
            .and_then(|path| path.max_edge)
            .filter(|_| arm.device.mcp.is_some() || arm.device.setup.is_some());
        let start = (arm.device.clone(), edge);
        if self.live.as_ref().is_none_or(|(live, _)| *live != start) {
            self.live = None;
            self.live = Some((
                start,
                crate::device::connect(&arm.device, self.screen, edge, &self.reach)?,
            ));
        }
        Ok(&mut *self.live.as_mut().expect("it was just started").1)
    }
}

/// The models and a device, ready before a run folder is made.
pub struct Rig {
    arms: Vec<ReadyArm>,
    models: Vec<(ModelSpec, Box<dyn Model>)>,
    devices: Devices,
    /// Those of the first arm's device.
    name: String,
    screen: Screen,
    attempts: u32,
    limits: Limits,
}

pub struct Work<'a> {
    pub edition: crate::editions::Edition,
    pub tasks: &'a [Task],
    pub rules: &'a LoopRules,
    pub slots: Vec<Slot>,
    /// Of the noise.
    pub seed: u64,
    /// How often a trial that ends in an error is run again.
    pub retries: usize,
    /// A reason not to go on, given the run so far.
    pub objection: &'a dyn Fn(&Episodes, &TrialRow) -> Option<String>,
}

impl Rig {
    pub fn new(
        arms: Vec<(Arm, Option<Prices>)>,
        screen: Option<Screen>,
        reach: DeviceAccess,
        transport: &Transport,
        providers: &provider::ProviderRules,
        limits: Limits,
    ) -> Result<Self> {
        let (mut ready, mut models) = (Vec::new(), Vec::<(ModelSpec, Box<dyn Model>)>::new());
        for (arm, prices) in arms {
            let prices = Caller::prices_for(&arm.model, prices);
            limits.check(prices)?;
            let model = models
                .iter()
                .position(|(spec, _)| *spec == arm.model)
                .unwrap_or(models.len());
            if model == models.len() {
                models.push((
                    arm.model.clone(),
                    crate::model::connect(&arm.model, transport)?,
                ));
            }
            ready.push(ReadyArm {
                rule: providers.for_model(&arm.model)?,
                arm,
                model,
                prices,
            });
        }
        let mut devices = Devices {
            screen,
            reach,
            live: None,
        };
        let first = devices.for_arm(&ready[0].arm)?;
        let (name, screen) = (first.name(), first.screen());
        Ok(Self {
            arms: ready,
            models,
            devices,
            name,
            screen,
            attempts: transport.attempts,
            limits,
        })
    }

    pub fn screen(&self) -> Screen {
        self.screen
    }

    /// Runs the slots that are not settled yet. A reason for stopping early is recorded, not returned.
    pub fn run(mut self, folder: &RunFolder, work: &Work<'_>) -> Result<()> {
        let (events, trials, attempts) = (
            folder.journal(EVENTS)?,
            folder.journal(TRIALS)?,
            folder.journal(ATTEMPTS)?,
        );
        let rules: BTreeMap<String, Rule> = self
            .arms
            .iter()
            .filter_map(|ready| Some((ready.arm.name.clone(), ready.rule.clone()?)))
            .collect();
        events.append(&Event::Start {
            at: now(),
            browser: self.name.clone(),
            rules,
        })?;
        let (budget, log) = (
            remaining_budget(folder, self.limits)?,
            |attempt: &Attempt| attempts.append(attempt),
        );
        let callers: Vec<Caller<'_>> = (self.arms.iter())
            .map(|ready| {
                Caller::new(
                    &*self.models[ready.model].1,
                    ready.rule.clone(),
                    ready.prices,
                    self.attempts,
                    &budget,
                    &log,
                )
            })
            .collect();
        let halt = |reason: String| events.append(&Event::Halt { reason });

        let mut episodes = load_episodes(folder)?;
        if let Some(reason) = episodes
            .rows
            .iter()
            .find_map(|row| (work.objection)(&episodes, row))
        {
            return halt(reason);
        }
        let (progress, mut device_errors) = (Progress::new("Trials", work.slots.len()), 0);
        for slot in &work.slots {
            let (task, arm, caller) = (
                &work.tasks[slot.task],
                &self.arms[slot.arm].arm,
                &callers[slot.arm],
            );
            while episodes
                .settled(&task.definition.id, slot.repeat, &arm.name, work.retries)
                .is_none()
            {
                let device = match self.devices.for_arm(arm) {
                    Err(Error::Unavailable(reason)) => return halt(reason),
                    device => device?,
                };
                let trial = Episode {
                    edition: work.edition,
                    task,
                    repeat: slot.repeat,
                    seed: work.seed,
                    arm,
                    rules: work.rules,
                    caller,
                    folder,
                }
                .run(device)?;
                let row = TrialRow {
                    task: task.definition.id.clone(),
                    repeat: slot.repeat,
                    arm: arm.name.clone(),
                    start: episodes.starts,
                    trial,
                };
                trials.append(&row)?;
                device_errors = if row.trial.outcome == Outcome::DeviceError {
                    device_errors + 1
                } else {
                    0
                };
                let broken = row
                    .trial
                    .error
                    .clone()
                    .filter(|_| device_errors >= DEVICE_ERRORS_BEFORE_GIVING_UP);
                if let Some(reason) = caller
                    .halted()
                    .map(str::to_owned)
                    .or(broken)
                    .or_else(|| (work.objection)(&episodes, &row))
                {
                    return halt(reason);
                }
                episodes.rows.push(row);
                if device_errors > 0 || arm.device.fresh_server == Some(true) {
                    self.devices.live = None;
                }
            }
            progress.advance();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pairs_arms_run_back_to_back_and_the_order_alternates_within_each_stratum() {
        let strata = ["a", "b", "a", "b", "a", "a"];
        let slots = schedule(&strata, 2, 3, 7);
        assert_eq!(slots.len(), 36);
        for (index, pair) in slots.chunks(3).enumerate() {
            assert!(
                pair.iter()
                    .all(|slot| (slot.task, slot.repeat) == (pair[0].task, pair[0].repeat))
            );
            assert_eq!(
                pair.iter().map(|slot| slot.arm).collect::<Vec<_>>(),
                if index % 2 == 0 { [0, 1, 2] } else { [2, 1, 0] }
            );
        }
        assert_eq!(
            slots
                .chunks(3)
                .filter(|pair| strata[pair[0].task] == "b" && pair[0].arm == 0)
                .count(),
            2
        );
        assert_ne!(slots, schedule(&strata, 2, 3, 8));
    }
}
