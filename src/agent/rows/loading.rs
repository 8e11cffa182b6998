//! Reads an `agent` or `experiment` run from its folder.

use std::path::Path;

use optotype_base::error::{Result, reject};
use serde::Deserialize;

use super::episodes::{AgentSetup, BegunTrial, DamagedLedger, Design, Episodes, Event};
use crate::agent::arm::{Arm, LoopRules};
use crate::agent::rows::attempts::last_line_of_each;
use crate::agent::rows::attempts::read_ledger;
use crate::agent::task::definition::Definition;
use crate::editions::Edition;
use crate::store::folder::{EVENTS, Kind, RunFolder, TRIALS};

/// As much of an experiment's setup as says what was run.
#[derive(Deserialize)]
struct PlannedRun {
    frozen: PlannedDesign,
}

#[derive(Deserialize)]
struct PlannedDesign {
    edition: Edition,
    plan: PlannedRules,
    arms: Vec<PlannedArm>,
    tasks: Vec<Definition>,
}

#[derive(Deserialize)]
struct PlannedRules {
    #[serde(rename = "loop")]
    rules: LoopRules,
}

#[derive(Deserialize)]
struct PlannedArm {
    settings: Arm,
}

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
            let frozen = folder.setup::<PlannedRun>()?.frozen;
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
            Event::Start {
                browser,
                rules,
                hosts,
                ..
            } => {
                episodes.hosts.extend(hosts);
                episodes.starts += 1;
                episodes.browser = browser;
                episodes.rules = rules;
                episodes.halt = None;
            }
            Event::Evidence(evidence) => {
                // After a false start it is gathered afresh.
                let mut endings = episodes.begun.iter().map(|trial| trial.ending);
                let is_afresh = endings.all(|ending| ending.is_some_and(|it| it.false_start));
                if episodes.evidence.is_none() || is_afresh {
                    episodes.evidence = Some(evidence);
                }
            }
            Event::TrialBegan {
                task, repeat, arm, ..
            } => episodes.begun.push(BegunTrial {
                task,
                repeat,
                arm,
                start: episodes.starts,
                ending: None,
            }),
            Event::TrialEnded(ending) => {
                if let Some(trial) = episodes.begun.last_mut() {
                    trial.ending = Some(ending);
                }
            }
            Event::Attempts {
                ledger,
                known,
                unlisted,
            } => {
                episodes.is_in_ledger |= !unlisted;
                episodes.attempts.extend(known);
                ledger_path = Some(folder.path.join(ledger));
            }
            Event::Halt { reason } => episodes.halt = Some(reason),
        }
    }
    if let Some(path) = ledger_path {
        add_ledger(&mut episodes, &path)?;
    }
    let evidence = episodes.evidence.iter();
    let earlier = evidence.flat_map(|evidence| evidence.earlier_attempts.clone());
    episodes.attempts = last_line_of_each(earlier.chain(episodes.attempts).collect());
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
