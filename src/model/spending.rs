//! What a run has left to spend.

use std::collections::{BTreeMap, HashSet};

use optotype_base::error::Result;
use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::caller::Caller;
use super::cost::{Limits, Prices};
use super::provider::Rule;
use super::reply::{Attempt, Sent};
use super::seam::Model;
use crate::agent::rows::episodes::Event;
use crate::store::{ATTEMPTS, CHARGES, EVENTS, Kind, RunFolder, SENT};

#[derive(Default)]
pub struct Spent {
    pub calls: u64,
    pub usd: f64,
}

/// What the budget is charged for a command's call. One is written before the call is sent, with
/// the most that it could cost, and another replaces it once the cost is known.
#[derive(Serialize, Deserialize)]
pub struct Charge {
    pub arm: String,
    /// When the trial's command was started. With `call` it names the call.
    pub started: String,
    pub call: usize,
    pub usd: f64,
    pub is_known: bool,
}

/// The latest for each call.
pub fn charges(folder: &RunFolder) -> Result<Vec<Charge>> {
    let rows = folder.rows::<Charge>(CHARGES)?.into_iter();
    let by_call = BTreeMap::from_iter(rows.map(|it| ((it.started.clone(), it.call), it)));
    Ok(by_call.into_values().collect())
}

type AttemptLog = Box<dyn Fn(&Attempt) -> Result<()> + Sync>;

/// What all the calls of a run share: its budget, and the journals in which they are recorded.
pub struct Account {
    /// Less what earlier starts of the run spent.
    pub budget: Budget,
    log: AttemptLog,
    attempts: u32,
}

impl Account {
    /// A call is given up after so many `attempts`.
    pub fn open(folder: &RunFolder, limits: Limits, attempts: u32) -> Result<Self> {
        let ended = folder.journal(ATTEMPTS)?;
        let spent = spent(folder)?;
        let sent = folder.journal(SENT)?;
        let budget = Budget::new(limits, spent.calls, spent.usd);
        Ok(Self {
            budget: budget.recording_with(move |row| sent.append(row)),
            log: Box::new(move |row| ended.append(row)),
            attempts,
        })
    }

    pub fn caller<'a>(
        &'a self,
        model: &'a dyn Model,
        rule: Option<Rule>,
        prices: Option<Prices>,
    ) -> Caller<'a> {
        Caller::new(model, rule, prices, self.attempts, &self.budget, &*self.log)
    }
}

/// A request that was cut off before its outcome was recorded counts at its worst.
pub fn spent(folder: &RunFolder) -> Result<Spent> {
    let attempts: Vec<Attempt> = folder.rows(ATTEMPTS)?;
    let ended: HashSet<_> = attempts
        .iter()
        .map(|ended| (&ended.trial, ended.attempt, &ended.at))
        .collect();
    let mut cut_off: Vec<Sent> = folder.rows(SENT)?;
    cut_off.retain(|sent| !ended.contains(&(&sent.trial, sent.attempt, &sent.at)));

    let mut commands: Vec<Event> = match folder.kind() {
        Kind::Experiment => folder.rows(EVENTS)?,
        _ => Vec::new(),
    };
    commands.retain(|event| matches!(event, Event::TrialBegan { is_command, .. } if *is_command));

    let calls = attempts.len() + cut_off.len() + commands.len();
    let charged_usd: f64 = attempts.iter().map(|attempt| attempt.charged_usd).sum();
    let unknown_usd: f64 = cut_off.iter().map(|sent| sent.worst_usd).sum();
    let forwarded_usd: f64 = charges(folder)?.iter().map(|charge| charge.usd).sum();
    Ok(Spent {
        calls: calls as u64,
        usd: charged_usd + unknown_usd + forwarded_usd,
    })
}
