//! `report`: scores a stored run of any kind again, with no model.

use std::path::Path;

use optotype_base::error::Result;

use crate::store::{Kind, RunFolder};

pub enum ScoredRun {
    Calibrate(Box<crate::calibrate::CalibrationResult>),
    Agent(Box<crate::agent::command::workflow::AgentResult>),
    Experiment(Box<crate::experiment::ExperimentResult>),
    Replay(Box<crate::agent::policy::replay::workflow::ReplayResult>),
}

pub fn rescore(path: &Path) -> Result<ScoredRun> {
    let folder = RunFolder::read(path)?;
    Ok(match folder.kind() {
        Kind::Calibrate => ScoredRun::Calibrate(crate::calibrate::rescore(folder)?.into()),
        Kind::Agent => ScoredRun::Agent(crate::agent::command::workflow::rescore(folder)?.into()),
        Kind::Experiment => ScoredRun::Experiment(crate::experiment::rescore(folder)?.into()),
        Kind::Replay => {
            ScoredRun::Replay(crate::agent::policy::replay::workflow::rescore(folder)?.into())
        }
    })
}
