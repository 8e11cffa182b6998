//! The rows of `agent` and `experiment` runs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Not;

use optotype_chart::screen::Screen;
use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::trial::{Outcome, Trial};
use crate::agent::arm::{Arm, LoopRules};
use crate::agent::rows::attempts::PlanAttempt;
use crate::agent::task::definition::Definition;
use crate::editions::Edition;
use crate::model::provider::Rule;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AgentSetup {
    pub edition: Edition,
    pub screen: Screen,
    pub arm: Arm,
    pub rules: LoopRules,
    pub task: Definition,
    /// Of the noise, if there is any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrialRow {
    pub task: String,
    pub repeat: usize,
    pub arm: String,
    /// Which start of the command ran it, counting from 1.
    pub start: usize,
    /// See [`Trial::is_false_start`]. Such a trial is run again on resuming.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub false_start: bool,
    /// Tracked files that differed from the run's commit as it began or ended.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub changed_files: BTreeSet<String>,
    #[serde(flatten)]
    pub trial: Trial,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Start {
        at: String,
        browser: String,
        /// The provider rule of each arm that has one.
        rules: BTreeMap<String, Rule>,
        /// Where the hosted models were reached.
        #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
        hosts: BTreeSet<String>,
    },
    Evidence(Evidence),
    /// Written before a trial's first call.
    TrialBegan {
        task: String,
        repeat: usize,
        arm: String,
        /// It is a command, which counts as one call.
        #[serde(default, skip_serializing_if = "Not::not")]
        is_command: bool,
    },
    /// Written after its row, so that a row that was deleted is not taken for a kill.
    TrialEnded(Ending),
    /// The plan's ledger as it stood, and its path from the run folder.
    Attempts {
        ledger: String,
        known: Vec<PlanAttempt>,
        /// This run could not be written into it.
        #[serde(default, skip_serializing_if = "Not::not")]
        unlisted: bool,
    },
    Halt {
        reason: String,
    },
}

/// How one try at a trial ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub false_start: bool,
}

/// What was run, whichever of the two commands ran it.
pub struct Design {
    pub edition: Edition,
    pub arms: Vec<Arm>,
    pub rules: LoopRules,
    pub tasks: Vec<Definition>,
}

#[derive(Default)]
pub struct Episodes {
    pub starts: usize,
    pub browser: String,
    pub rules: BTreeMap<String, Rule>,
    /// Why the latest start stopped early.
    pub halt: Option<String>,
    /// Every attempt at the plan that this run or the plan's ledger knows of.
    pub attempts: Vec<PlanAttempt>,
    pub damaged_ledger: Option<DamagedLedger>,
    /// In the order run.
    pub rows: Vec<TrialRow>,
    /// Of every start.
    pub hosts: BTreeSet<String>,
    pub evidence: Option<Evidence>,
    /// Some start wrote this run into the plan's ledger.
    pub is_in_ledger: bool,
    /// In the order run.
    pub begun: Vec<BegunTrial>,
}

/// A trial as the run's events know it, apart from its row.
pub struct BegunTrial {
    pub task: String,
    pub repeat: usize,
    pub arm: String,
    pub start: usize,
    /// `None` if it was cut off.
    pub ending: Option<Ending>,
}

/// A plan's ledger with lines that are not attempts, such as a merge's conflict markers.
pub struct DamagedLedger {
    pub file_name: String,
    /// Counted from 1.
    pub lines: Vec<usize>,
}

/// The place in a plan that a trial fills.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot<'a> {
    pub task: &'a str,
    pub repeat: usize,
    pub arm: &'a str,
}

impl Slot<'_> {
    /// What the log of calls knows it by.
    pub fn label(&self) -> String {
        format!("{}, repeat {}, arm {}", self.task, self.repeat, self.arm)
    }
}

impl TrialRow {
    pub fn ending(&self) -> Ending {
        Ending {
            outcome: self.trial.outcome,
            false_start: self.false_start,
        }
    }

    pub fn slot(&self) -> Slot<'_> {
        Slot {
            task: &self.task,
            repeat: self.repeat,
            arm: &self.arm,
        }
    }
}

impl BegunTrial {
    pub fn slot(&self) -> Slot<'_> {
        Slot {
            task: &self.task,
            repeat: self.repeat,
            arm: &self.arm,
        }
    }
}

impl Episodes {
    /// The rows of each slot, in the order run.
    pub fn tries(&self) -> HashMap<Slot<'_>, Vec<&TrialRow>> {
        let mut tries = HashMap::<Slot<'_>, Vec<&TrialRow>>::new();
        for row in &self.rows {
            tries.entry(row.slot()).or_default().push(row);
        }
        tries
    }

    /// Every trial that counts, as the run stands.
    pub fn all_settled(&self, retries: usize) -> HashMap<Slot<'_>, &TrialRow> {
        let tries = self.tries().into_iter();
        let settled = tries.filter_map(|(slot, tries)| Some((slot, settled_try(&tries, retries)?)));
        settled.collect()
    }

    /// Every trial that resuming will not run.
    pub fn all_final(&self, retries: usize) -> HashMap<Slot<'_>, &TrialRow> {
        let finals = self.tries().into_iter().filter_map(|(slot, tries)| {
            let endings = tries.iter().map(|row| row.ending());
            Some((slot, tries[final_try(endings, retries)?]))
        });
        finals.collect()
    }

    /// Nothing can have been learned from the run so far.
    pub fn has_only_false_starts(&self) -> bool {
        let mut endings = self.begun.iter().map(|trial| trial.ending);
        self.rows.iter().all(|row| row.false_start)
            && endings.all(|ending| ending.is_some_and(|ending| ending.false_start))
    }
}

/// Which of the tries at one slot counts for good: its first result, or its last error once
/// `retries` are used up. A false start uses up none.
pub fn final_try(tries: impl IntoIterator<Item = Ending>, retries: usize) -> Option<usize> {
    let (_, (index, _)) = tries
        .into_iter()
        .enumerate()
        .filter(|(_, ending)| ending.outcome != Outcome::Halted && !ending.false_start)
        .enumerate()
        .find(|&(earlier, (_, ending))| !ending.outcome.is_error() || earlier >= retries)?;
    Some(index)
}

/// The final try. Failing that, false starts count as errors until the run is resumed.
pub fn settled_try<'a>(tries: &[&'a TrialRow], retries: usize) -> Option<&'a TrialRow> {
    match final_try(tries.iter().map(|row| row.ending()), retries) {
        Some(index) => Some(tries[index]),
        None => {
            let lost = tries.iter().filter(|row| row.trial.outcome.is_lost());
            lost.skip(retries).last().copied()
        }
    }
}
