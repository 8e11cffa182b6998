//! What a run has left to spend.

use std::collections::HashSet;

use optotype_base::error::Result;

use super::Budget;
use super::cost::Limits;
use super::reply::{Attempt, Sent};
use crate::agent::rows::episodes::Event;
use crate::store::{ATTEMPTS, EVENTS, Kind, RunFolder, SENT};

#[derive(Default)]
pub struct Spent {
    pub calls: u64,
    pub usd: f64,
}

/// The budget, less what earlier starts of this run spent.
pub fn remaining_budget(folder: &RunFolder, limits: Limits) -> Result<Budget> {
    let spent = spent(folder)?;
    let journal = folder.journal(SENT)?;
    let budget = Budget::new(limits, spent.calls, spent.usd);
    Ok(budget.recording_with(move |sent| journal.append(sent)))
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
    Ok(Spent {
        calls: calls as u64,
        usd: charged_usd + unknown_usd,
    })
}
