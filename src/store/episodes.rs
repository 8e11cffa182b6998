//! Reads an `agent` or `experiment` run from its folder.

use std::collections::BTreeMap;
use std::path::Path;

use optotype_base::error::{Result, reject};

use super::folder::{EVENTS, Kind, RunFolder, TRIALS};
use super::registration::read_ledger;
use crate::schema::episodes::{
    AgentSetup, DamagedLedger, Design, Episodes, Event, ExperimentSetup,
};
use crate::schema::registration::PlanAttempt;

pub fn load_design(folder: &RunFolder) -> Result<Design> {
    match folder.kind() {
        Kind::Agent => {
            let setup: AgentSetup = folder.setup()?;
            Ok(Design {
                edition: setup.edition,
                arms: vec![setup.arm],
                rules: setup.rules,
                tasks: vec![setup.task],
            })
        }
        Kind::Experiment => {
            let frozen = folder.setup::<ExperimentSetup>()?.frozen;
            Ok(Design {
                edition: frozen.edition,
                arms: frozen.arms.into_iter().map(|arm| arm.settings).collect(),
                rules: frozen.plan.rules,
                tasks: frozen.tasks,
            })
        }
        other => reject!(
            "{} is from `{other}` and has no agent's trials; give a run of `agent` or `experiment`",
            folder.path.display()
        ),
    }
}

pub fn load_episodes(folder: &RunFolder) -> Result<Episodes> {
    let mut episodes = Episodes {
        rows: folder.rows(TRIALS)?,
        ..Episodes::default()
    };
    let mut ledger_path = None;
    for event in folder.rows(EVENTS)? {
        match event {
            Event::Start { browser, rules, .. } => {
                episodes.starts += 1;
                episodes.browser = browser;
                episodes.rules = rules;
                episodes.halt = None;
            }
            Event::Attempts { ledger, known } => {
                episodes.attempts.extend(known);
                ledger_path = Some(folder.path.join(ledger));
            }
            Event::Halt { reason } => episodes.halt = Some(reason),
        }
    }
    if let Some(path) = ledger_path {
        add_ledger(&mut episodes, &path)?;
    }
    episodes.attempts = last_line_of_each(episodes.attempts);
    Ok(episodes)
}

fn add_ledger(episodes: &mut Episodes, path: &Path) -> Result<()> {
    let ledger = read_ledger(path)?;
    episodes.attempts.extend(ledger.attempts);
    if !ledger.unreadable_lines.is_empty() {
        let file_name = path.file_name().unwrap_or_default();
        episodes.damaged_ledger = Some(DamagedLedger {
            file_name: file_name.to_string_lossy().into_owned(),
            lines: ledger.unreadable_lines,
        });
    }
    Ok(())
}

/// One line for each attempt, in the order in which they started.
fn last_line_of_each(lines: Vec<PlanAttempt>) -> Vec<PlanAttempt> {
    let mut latest = BTreeMap::new();
    for line in lines {
        latest.insert((line.started.clone(), line.id.clone()), line);
    }
    latest.into_values().collect()
}
