//! `report`: scores a stored run of any kind again, with no model.

use std::path::Path;

use optotype_base::error::Result;

use crate::agent::policy::replay;
use crate::store::{Kind, RunFolder};
use crate::{agent, calibrate, experiment};

pub enum ScoredRun {
    Calibrate(Box<calibrate::CalibrationResult>),
    Agent(Box<agent::command::report::AgentResult>),
    Experiment(Box<experiment::ExperimentResult>),
    Replay(Box<replay::report::ReplayResult>),
}

pub fn rescore(path: &Path) -> Result<ScoredRun> {
    let folder = RunFolder::read(path)?;
    Ok(match folder.kind() {
        Kind::Calibrate => ScoredRun::Calibrate(calibrate::rescore(folder)?.into()),
        Kind::Agent => ScoredRun::Agent(agent::command::report::rescore(folder)?.into()),
        Kind::Experiment => ScoredRun::Experiment(experiment::rescore(folder)?.into()),
        Kind::Replay => ScoredRun::Replay(replay::report::rescore(folder)?.into()),
    })
}
