//! Writes each trial down, and notices when they keep ending in errors.

use std::collections::BTreeSet;

use optotype_base::error::Result;

use crate::agent::rows::episodes::{Event, Slot, TrialRow};
use crate::agent::rows::trial::{Outcome, Trial};
use crate::store::Journal;

/// Names the tracked files that differ, at that moment, from the commit that a run is held to.
pub type ChangedFiles = Box<dyn Fn() -> Vec<String>>;

/// After this many device errors in a row, the browser or the task's site is taken to be broken.
const DEVICE_ERRORS_BEFORE_GIVING_UP: usize = 4;
/// More are allowed of a command, which may well crash on one task in every arm and every try.
const COMMAND_ERRORS_BEFORE_GIVING_UP: usize = 12;

pub struct Recorder<'a> {
    /// Which start of the run this is.
    pub start: usize,
    pub trials: &'a Journal,
    pub events: &'a Journal,
    pub watch: Option<&'a ChangedFiles>,
}

impl Recorder<'_> {
    pub fn record(
        &self,
        slot: Slot<'_>,
        is_command: bool,
        run: impl FnOnce() -> Result<Trial>,
    ) -> Result<TrialRow> {
        self.events.append(&Event::TrialBegan {
            task: slot.task.to_owned(),
            repeat: slot.repeat,
            arm: slot.arm.to_owned(),
            is_command,
        })?;
        let changed_files = || self.watch.into_iter().flat_map(|changed| changed());
        let mut changed = BTreeSet::from_iter(changed_files());
        let trial = run()?;
        changed.extend(changed_files());
        let row = TrialRow {
            task: slot.task.to_owned(),
            repeat: slot.repeat,
            arm: slot.arm.to_owned(),
            start: self.start,
            false_start: trial.is_false_start(),
            changed_files: changed,
            trial,
        };
        self.trials.append(&row)?;
        self.events.append(&Event::TrialEnded(row.ending()))?;
        Ok(row)
    }
}

#[derive(Default)]
pub struct ErrorsInARow {
    of_devices: usize,
    of_commands: usize,
}

impl ErrorsInARow {
    pub fn count(&mut self, row: &TrialRow) {
        let counted = |so_far: usize, error: Outcome| {
            if row.trial.outcome == error {
                so_far + 1
            } else {
                0
            }
        };
        self.of_devices = counted(self.of_devices, Outcome::DeviceError);
        self.of_commands = counted(self.of_commands, Outcome::AgentError);
    }

    pub fn reason_to_give_up(&self, latest: &TrialRow) -> Option<String> {
        if self.of_devices < DEVICE_ERRORS_BEFORE_GIVING_UP
            && self.of_commands < COMMAND_ERRORS_BEFORE_GIVING_UP
        {
            return None;
        }
        latest.trial.error.clone()
    }
}
