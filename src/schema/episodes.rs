//! The rows of `agent` and `experiment` runs.

use std::collections::BTreeMap;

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
        let mut tries = self
            .rows
            .iter()
            .filter(|row| row.repeat == repeat && row.task == task && row.arm == arm)
            .filter(|row| row.trial.outcome != Outcome::Halted)
            .enumerate();
        let (_, row) =
            tries.find(|(earlier, row)| !row.trial.outcome.is_error() || *earlier >= retries)?;
        Some(row)
    }
}
