//! What `report` prints, for a run of any kind.

use optotype_base::error::Result;

use super::rescore::ScoredRun;
use crate::render::output::Output;

/// Also writes the run's report.html.
pub fn output(run: &ScoredRun) -> Result<Output> {
    match run {
        ScoredRun::Calibrate(result) => crate::calibrate::report::output(result),
        ScoredRun::Agent(result) => crate::agent::command::report::output(result),
        ScoredRun::Experiment(result) => crate::experiment::report::verdict::output(result),
        ScoredRun::Replay(result) => crate::agent::policy::replay::report::output(result),
    }
}
