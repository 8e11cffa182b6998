//! `report`: scores a stored run of any kind again, with no model.

use std::path::Path;

use optotype_base::error::Result;

use crate::agent::policy::replay;
use crate::findings::outcome::Standard;
use crate::render::output::Output;
use crate::store::{Kind, RunFolder};
use crate::{agent, calibrate, exam, experiment};

/// Also writes the run's report.html. No standard changes an experiment's verdict.
pub fn rescore(path: &Path, standard: &Standard) -> Result<Output> {
    let folder = RunFolder::read(path)?;
    match folder.kind() {
        Kind::Calibrate => calibrate::report::output(&calibrate::rescore(folder)?, standard),
        Kind::Agent => agent::command::report::output(&agent::command::report::rescore(folder)?),
        Kind::Experiment => experiment::report::verdict::output(&experiment::rescore(folder)?),
        Kind::Replay => replay::report::output(&replay::report::rescore(folder)?),
        Kind::Exam => exam::mcp::report::output(&folder, standard),
    }
}
