//! What `report` prints, for a run of any kind.

use optotype_base::error::Result;

use super::rescore::ScoredRun;
use crate::agent::policy::replay;
use crate::render::output::Output;
use crate::{agent, calibrate, experiment};

/// Also writes the run's report.html.
pub fn output(run: &ScoredRun) -> Result<Output> {
    match run {
        ScoredRun::Calibrate(result) => calibrate::report::output(result),
        ScoredRun::Agent(result) => agent::command::report::output(result),
        ScoredRun::Experiment(result) => experiment::report::verdict::output(result),
        ScoredRun::Replay(result) => replay::report::output(result),
    }
}
