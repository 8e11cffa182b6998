//! Reads an `agent` or `experiment` run from its folder.

use std::collections::BTreeMap;

use optotype_base::error::{Result, reject};

use super::{EVENTS, Kind, RunFolder, TRIALS, read_rows};
use crate::schema::episodes::{AgentSetup, Design, Episodes, Event, ExperimentSetup};
use crate::schema::registration::{Frozen, PlanAttempt};

pub fn load_design(folder: &RunFolder) -> Result<Design> {
    Ok(match folder.kind() {
        Kind::Agent => folder.setup().map(
            |AgentSetup {
                 edition,
                 arm,
                 rules,
                 task,
                 ..
             }| Design {
                edition,
                arms: vec![arm],
                rules,
                tasks: vec![task],
            },
        )?,
        Kind::Experiment => {
            let Frozen {
                edition,
                plan,
                arms,
                tasks,
            } = folder.setup::<ExperimentSetup>()?.frozen;
            Design {
                edition,
                arms: arms.into_iter().map(|arm| arm.settings).collect(),
                rules: plan.rules,
                tasks,
            }
        }
        other => reject!(
            "{} is from `{other}` and has no agent's trials; give a run of `agent` or `experiment`",
            folder.path.display()
        ),
    })
}

pub fn load_episodes(folder: &RunFolder) -> Result<Episodes> {
    let mut episodes = Episodes {
        rows: folder.rows(TRIALS)?,
        ..Episodes::default()
    };
    let (mut attempts, mut ledger) = (Vec::new(), None);
    for event in folder.rows(EVENTS)? {
        match event {
            Event::Start { browser, rules, .. } => {
                episodes = Episodes {
                    starts: episodes.starts + 1,
                    browser,
                    rules,
                    halt: None,
                    ..episodes
                }
            }
            Event::Attempts {
                ledger: path,
                known,
            } => {
                attempts.extend(known);
                ledger = Some(folder.path.join(path));
            }
            Event::Halt { reason } => episodes.halt = Some(reason),
        }
    }
    attempts.extend(
        ledger
            .map(|path| read_rows::<PlanAttempt>(&path))
            .transpose()?
            .unwrap_or_default(),
    );
    let latest: BTreeMap<_, _> = attempts
        .into_iter()
        .map(|attempt| ((attempt.started.clone(), attempt.id.clone()), attempt))
        .collect();
    episodes.attempts = latest.into_values().collect();
    Ok(episodes)
}
