//! The rows of `agent` and `experiment` runs, format 1.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::trial::{Outcome, Trial};
use super::{EVENTS, Kind, RunFolder, TRIALS, read_rows};
use crate::agent::{Arm, Rules};
use optotype_base::error::{Result, reject};
use crate::model::provider::Rule;
use crate::plan::registration::{Frozen, PlanAttempt, Stamp};
use optotype_chart::screen::Screen;
use crate::task::Definition;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AgentSetup {
    pub screen: Screen,
    pub arm: Arm,
    pub rules: Rules,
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
    pub arms: Vec<Arm>,
    pub rules: Rules,
    pub tasks: Vec<Definition>,
}

impl Design {
    pub fn of(folder: &RunFolder) -> Result<Self> {
        Ok(match folder.kind() {
            Kind::Agent => folder.setup().map(|AgentSetup { arm, rules, task, .. }| Self {
                arms: vec![arm],
                rules,
                tasks: vec![task],
            })?,
            Kind::Experiment => {
                let Frozen { plan, arms, tasks } = folder.setup::<ExperimentSetup>()?.frozen;
                Self { arms: arms.into_iter().map(|arm| arm.settings).collect(), rules: plan.rules, tasks }
            }
            other => reject!(
                "{} is from `{other}` and has no agent's trials; give a run of `agent` or `experiment`",
                folder.path.display()
            ),
        })
    }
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
    /// In the order run.
    pub rows: Vec<TrialRow>,
}

impl Episodes {
    pub fn load(folder: &RunFolder) -> Result<Self> {
        let mut episodes = Self { rows: folder.rows(TRIALS)?, ..Self::default() };
        let (mut attempts, mut ledger) = (Vec::new(), None);
        for event in folder.rows(EVENTS)? {
            match event {
                Event::Start { browser, rules, .. } => {
                    episodes = Self { starts: episodes.starts + 1, browser, rules, halt: None, ..episodes }
                }
                Event::Attempts { ledger: path, known } => {
                    attempts.extend(known);
                    ledger = Some(folder.path.join(path));
                }
                Event::Halt { reason } => episodes.halt = Some(reason),
            }
        }
        attempts.extend(ledger.map(|path| read_rows::<PlanAttempt>(&path)).transpose()?.unwrap_or_default());
        let latest: BTreeMap<_, _> =
            attempts.into_iter().map(|attempt| ((attempt.started.clone(), attempt.id.clone()), attempt)).collect();
        episodes.attempts = latest.into_values().collect();
        Ok(episodes)
    }

    /// The trial that counts for a task, repeat and arm: its first result, or its last error once `retries` are used up.
    pub fn settled(&self, task: &str, repeat: usize, arm: &str, retries: usize) -> Option<&TrialRow> {
        let tries = self.rows.iter().filter(|row| {
            row.repeat == repeat && row.task == task && row.arm == arm && row.trial.outcome != Outcome::Halted
        });
        tries
            .enumerate()
            .find(|(earlier, row)| !row.trial.outcome.is_error() || *earlier >= retries)
            .map(|(_, row)| row)
    }
}
