//! Judges a stored run by its plan, from its rows alone.

use std::path::Path;

use optotype_base::error::{Result, reject};

use super::analysis::verdict::Verdict;
use super::stored::{ExperimentSetup, load_experiment};
use crate::agent::rows::episodes::TrialRow;
use crate::store::{Kind, RunFolder};

pub struct ExperimentResult {
    pub folder: RunFolder,
    pub setup: ExperimentSetup,
    /// In the order run.
    pub trials: Vec<TrialRow>,
    pub verdict: Verdict,
}

pub fn verdict(run: &Path) -> Result<ExperimentResult> {
    let folder = RunFolder::read(run)?;
    if folder.kind() != Kind::Experiment {
        reject!(
            "{} is from `{}` and has no verdict; use `optotype report`",
            run.display(),
            folder.kind()
        );
    }
    rescore(folder)
}

pub fn rescore(folder: RunFolder) -> Result<ExperimentResult> {
    let run = load_experiment(&folder)?;
    Ok(ExperimentResult {
        verdict: Verdict::of(&run),
        trials: run.episodes.rows,
        folder,
        setup: run.setup,
    })
}
