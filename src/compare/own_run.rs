//! One of our own runs as a side of a comparison, and the pairs whose outcome differs from another's.

use std::collections::BTreeMap;
use std::path::Path;

use optotype_base::error::{Result, reject};
use optotype_base::files::folder_of;
use serde::Serialize;

use super::foreign::Choice;
use super::scoresheet::{Amounts, Entry, Name, Scoresheet, repeat_name};
use crate::agent::divergence::Divergence;
use crate::agent::rows::episodes::TrialRow;
use crate::agent::rows::loading::{load_design, load_episodes};
use crate::agent::rows::trial::Trial;
use crate::store::{RunFolder, TRIALS};

pub struct OwnRun {
    /// All its arms, unless one was chosen.
    pub arms: Vec<String>,
    /// Those of these arms.
    rows: Vec<TrialRow>,
    /// By the task's id.
    strata: BTreeMap<String, String>,
}

#[derive(Serialize)]
pub struct Flip {
    pub task: String,
    pub passed_in: &'static str,
    #[serde(flatten)]
    pub divergence: Divergence,
}

impl OwnRun {
    /// `None` for another harness's results.
    pub fn read(path: &Path, choice: &Choice<'_>) -> Result<Option<Self>> {
        let folder = if path.ends_with(TRIALS) {
            folder_of(path)
        } else {
            path
        };
        if !RunFolder::holds_a_run(folder) {
            return Ok(None);
        }
        if choice.model.is_some() {
            reject!(
                "{} is a run of our own, whose trials are chosen by arm; \
                 give --arm-a or --arm-b in place of --model-a or --model-b",
                path.display()
            );
        }
        let folder = RunFolder::read(folder)?;
        let design = load_design(&folder)?;
        let all: Vec<String> = design.arms.iter().map(|arm| arm.name.clone()).collect();
        let arms = match choice.arm {
            None => all,
            Some(arm) if all.iter().any(|name| name == arm) => vec![arm.to_owned()],
            Some(_) => reject!(
                "{} has no such arm; its arms are: {}",
                path.display(),
                all.join(", ")
            ),
        };
        let mut rows = load_episodes(&folder)?.rows;
        rows.retain(|row| arms.contains(&row.arm));
        let tasks = design.tasks.into_iter();
        let strata = tasks.map(|task| (task.id, task.stratum)).collect();
        Ok(Some(Self { arms, rows, strata }))
    }

    pub fn scoresheet(&self, arm_by_arm: bool) -> Scoresheet {
        let trials = self.trials(arm_by_arm).into_iter();
        Scoresheet {
            superseded: self.rows.len() - trials.len(),
            results: (trials.map(|(name, row)| (name.into(), self.entry(row)))).collect(),
            agent: Some(self.arms.join(", ")),
            ..Scoresheet::default()
        }
    }

    /// With this run as A.
    pub fn flips(&self, b: &Self, arm_by_arm: bool) -> Vec<Flip> {
        let in_b = b.trials(arm_by_arm);
        let in_a = self.trials(arm_by_arm).into_iter();
        in_a.filter_map(|(name, row)| flip(&name, &row.trial, &in_b.get(&name)?.trial))
            .collect()
    }

    /// Each trial's last row, by a name that tells it from the others.
    fn trials(&self, with_arm: bool) -> BTreeMap<String, &TrialRow> {
        let named = self.rows.iter().map(|row| {
            let mut name = repeat_name(&row.task, row.repeat + 1);
            if with_arm {
                name += &format!(" [{}]", row.arm);
            }
            (name, row)
        });
        named.collect()
    }

    /// A trial that was lost to an error counts as skipped.
    fn entry(&self, row: &TrialRow) -> Entry {
        let trial = &row.trial;
        let recorded = [
            ("steps", trial.step_count()),
            ("seconds", Some(trial.seconds())),
            ("tokens", trial.tokens()),
        ];
        Entry {
            passed: (!trial.outcome.is_error()).then(|| trial.passed()),
            repeat: row.repeat + 1,
            cluster: Some(row.task.as_str().into()),
            stratum: self.strata.get(&row.task).map(Name::from),
            amounts: Amounts::known(&recorded),
        }
    }
}

fn flip(name: &str, a: &Trial, b: &Trial) -> Option<Flip> {
    let is_flip = a.passed() != b.passed() && !a.outcome.is_error() && !b.outcome.is_error();
    is_flip.then(|| Flip {
        task: name.to_owned(),
        passed_in: if a.passed() { "A" } else { "B" },
        divergence: Divergence::of([a, b], ["A", "B"]),
    })
}
