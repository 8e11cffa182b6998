//! The rows of `agent` and `experiment` runs.

use std::collections::{BTreeMap, HashMap};

use optotype_chart::screen::Screen;
use serde::{Deserialize, Serialize};

use crate::editions::Edition;
use crate::schema::arm::{Arm, LoopRules};
use crate::schema::provider::Rule;
use crate::schema::registration::{Frozen, PlanAttempt, Stamp};
use crate::schema::task::Definition;
use crate::schema::trial::{Outcome, Trial};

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
pub struct ExperimentSetup {
    /// The plan's file name.
    pub plan: String,
    /// `None` for an exploratory run.
    pub registration: Option<Stamp>,
    pub frozen: Frozen,
}

impl ExperimentSetup {
    pub fn is_exploratory(&self) -> bool {
        self.registration.is_none()
    }

    pub fn plan_hash(&self) -> String {
        match &self.registration {
            Some(stamp) => stamp.hash.clone(),
            None => self.frozen.hash(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrialRow {
    pub task: String,
    pub repeat: usize,
    pub arm: String,
    /// Which start of the command ran it, counting from 1.
    pub start: usize,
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
    },
    /// The plan's ledger as it stood, and its path from the run folder.
    Attempts {
        ledger: String,
        known: Vec<PlanAttempt>,
    },
    Halt {
        reason: String,
    },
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
}

/// A plan's ledger with lines that are not attempts, such as a merge's conflict markers.
pub struct DamagedLedger {
    pub file_name: String,
    /// Counted from 1.
    pub lines: Vec<usize>,
}

/// The place in a plan that a trial fills.
#[derive(PartialEq, Eq, Hash)]
pub struct Slot<'a> {
    pub task: &'a str,
    pub repeat: usize,
    pub arm: &'a str,
}

impl Episodes {
    /// The trial that counts for a task, repeat and arm: its first result, or its last error once
    /// `retries` are used up.
    pub fn settled(
        &self,
        task: &str,
        repeat: usize,
        arm: &str,
        retries: usize,
    ) -> Option<&TrialRow> {
        let tries = self
            .rows
            .iter()
            .filter(|row| row.repeat == repeat && row.task == task && row.arm == arm);
        settling(tries, retries)
    }

    /// Every trial that counts, from one pass over the rows.
    pub fn all_settled(&self, retries: usize) -> HashMap<Slot<'_>, &TrialRow> {
        let mut tries = HashMap::<Slot<'_>, Vec<&TrialRow>>::new();
        for row in &self.rows {
            let slot = Slot {
                task: &row.task,
                repeat: row.repeat,
                arm: &row.arm,
            };
            tries.entry(slot).or_default().push(row);
        }
        tries
            .into_iter()
            .filter_map(|(slot, tries)| Some((slot, settling(tries.into_iter(), retries)?)))
            .collect()
    }
}

/// Of the tries at one slot, the one that counts.
fn settling<'a>(tries: impl Iterator<Item = &'a TrialRow>, retries: usize) -> Option<&'a TrialRow> {
    let (_, row) = tries
        .filter(|row| row.trial.outcome != Outcome::Halted)
        .enumerate()
        .find(|(earlier, row)| !row.trial.outcome.is_error() || *earlier >= retries)?;
    Some(row)
}
