//! The `compare` workflow: two sets of paired results, our own or another harness's.

use std::collections::BTreeMap;
use std::path::PathBuf;

use optotype_base::error::{Result, reject};
use optotype_base::files::folder_of;

use super::comparison::Comparison;
use super::scoresheet::{Harness, Scoresheet};
use super::{flips, foreign};
use crate::agent::rows::episodes::{Design, TrialRow};
use crate::agent::rows::loading::{load_design, load_episodes};
use crate::store::{RunFolder, TRIALS};

pub struct CompareOptions {
    pub a: SideChoice,
    pub b: SideChoice,
    /// Which score to take from Inspect's logs.
    pub scorer: Option<String>,
    /// The least score that is a pass.
    pub pass_at: Option<f64>,
}

impl CompareOptions {
    fn has_one_path(&self) -> bool {
        self.a.path.canonicalize().ok() == self.b.path.canonicalize().ok()
    }

    /// `place` is 0 for A and 1 for B.
    fn foreign_choice<'a>(&'a self, side: &'a SideChoice, place: usize) -> foreign::Choice<'a> {
        let are_alike = self.a.model == self.b.model && self.a.arm == self.b.arm;
        foreign::Choice {
            model: side.model.as_deref(),
            arm: side.arm.as_deref(),
            of_two: (are_alike && self.has_one_path()).then_some(place),
            scorer: self.scorer.as_deref(),
            pass_at: self.pass_at,
        }
    }
}

pub struct SideChoice {
    /// A run folder, or another harness's results.
    pub path: PathBuf,
    /// Whose rows to take from another harness's file.
    pub model: Option<String>,
    /// Which to take from a run of our own, from promptfoo's columns or from plain rows.
    pub arm: Option<String>,
}

pub fn run(options: &CompareOptions) -> Result<Comparison> {
    let a = Side::read(&options.a)?;
    let b = Side::read(&options.b)?;
    let arm_by_arm = a.arms().len() > 1 || b.arms().len() > 1;
    if arm_by_arm {
        check_arms_pair_up(&a, &b, options.has_one_path())?;
    }
    let sheet_a = a.scoresheet(arm_by_arm, &options.foreign_choice(&options.a, 0))?;
    let sheet_b = b.scoresheet(arm_by_arm, &options.foreign_choice(&options.b, 1))?;
    check_flags_took_effect(options, [&sheet_a, &sheet_b])?;
    let mut comparison = Comparison::of(&sheet_a, &sheet_b)?;
    if let Some(run_a) = &a.own_run
        && let Some(run_b) = &b.own_run
    {
        comparison.flips = flips::between(&run_a.trials(arm_by_arm), &run_b.trials(arm_by_arm));
    }
    Ok(comparison)
}

/// Each arm is compared with its namesake, which must be in another run.
fn check_arms_pair_up(a: &Side<'_>, b: &Side<'_>, is_one_run: bool) -> Result<()> {
    if a.arms() != b.arms() || is_one_run {
        let most = std::cmp::max_by_key(a.arms(), b.arms(), |arms| arms.len());
        reject!(
            "choose the arms to compare with --arm-a and --arm-b, from: {}",
            most.join(", ")
        );
    }
    Ok(())
}

fn check_flags_took_effect(options: &CompareOptions, sheets: [&Scoresheet; 2]) -> Result<()> {
    let harnesses = || sheets.iter().filter_map(|sheet| sheet.harness.as_ref());
    if options.scorer.is_some() && !harnesses().any(|harness| harness.name == Harness::Inspect) {
        reject!("neither side is an Inspect log, so neither has scorers; remove --scorer");
    }
    if options.pass_at.is_some() && !harnesses().any(|harness| harness.pass_at.is_some()) {
        reject!("both sides already say what passed; remove --pass-at");
    }
    Ok(())
}

struct Side<'a> {
    choice: &'a SideChoice,
    /// `None` for another harness's file.
    own_run: Option<OwnRun>,
}

impl<'a> Side<'a> {
    fn read(choice: &'a SideChoice) -> Result<Self> {
        let own_run = OwnRun::read(choice)?;
        Ok(Self { choice, own_run })
    }

    fn arms(&self) -> &[String] {
        self.own_run.as_ref().map_or(&[], |run| &run.arms)
    }

    fn scoresheet(&self, arm_by_arm: bool, choice: &foreign::Choice<'_>) -> Result<Scoresheet> {
        match &self.own_run {
            Some(run) => Ok(run.scoresheet(arm_by_arm)),
            None => foreign::read(&self.choice.path, choice),
        }
    }
}

struct OwnRun {
    design: Design,
    rows: Vec<TrialRow>,
    /// All its arms, unless one was chosen.
    arms: Vec<String>,
}

impl OwnRun {
    fn read(choice: &SideChoice) -> Result<Option<Self>> {
        let path = choice.path.as_path();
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
        let arms = match &choice.arm {
            None => all,
            Some(arm) if all.contains(arm) => vec![arm.clone()],
            Some(_) => reject!(
                "{} has no such arm; its arms are: {}",
                path.display(),
                all.join(", ")
            ),
        };
        let rows = load_episodes(&folder)?.rows;
        Ok(Some(Self { design, rows, arms }))
    }

    fn scoresheet(&self, arm_by_arm: bool) -> Scoresheet {
        let trials = self.trials(arm_by_arm);
        let rows = self.rows.iter().filter(|row| self.arms.contains(&row.arm));
        Scoresheet {
            results: flips::results(&trials, &self.design),
            superseded: rows.count().saturating_sub(trials.len()),
            ..Scoresheet::default()
        }
    }

    fn trials(&self, arm_by_arm: bool) -> BTreeMap<String, &TrialRow> {
        let only_arm = if arm_by_arm {
            None
        } else {
            self.arms.first().map(String::as_str)
        };
        flips::named(&self.rows, only_arm, arm_by_arm)
    }
}
