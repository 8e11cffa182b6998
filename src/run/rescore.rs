//! `report`: scores a stored run of any kind again, with no model.

use std::path::Path;

use optotype_base::error::Result;

use super::{agent, calibrate, experiment, replay};
use crate::store::{Kind, RunFolder};

pub enum ScoredRun {
    Calibrate(Box<calibrate::CalibrationResult>),
    Agent(Box<agent::AgentResult>),
    Experiment(Box<experiment::ExperimentResult>),
    Replay(Box<replay::ReplayResult>),
}

pub fn rescore(path: &Path) -> Result<ScoredRun> {
    let folder = RunFolder::read(path)?;
    Ok(match folder.kind() {
        Kind::Calibrate => ScoredRun::Calibrate(calibrate::rescore(folder)?.into()),
        Kind::Agent => ScoredRun::Agent(agent::rescore(folder)?.into()),
        Kind::Experiment => ScoredRun::Experiment(experiment::rescore(folder)?.into()),
        Kind::Replay => ScoredRun::Replay(replay::rescore(folder)?.into()),
    })
}
