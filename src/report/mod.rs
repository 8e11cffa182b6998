//! Results as terminal text and as one self-contained HTML page. Nothing here calls a model.

pub mod agent;
pub mod bench;
pub mod calibration;
pub mod charts;
pub mod check;
pub mod ci;
pub mod comparison;
pub mod experiment;
mod filmstrip;
pub mod listen;
pub mod loops;
mod output;
mod page;
pub mod plan;
pub mod presets;
pub mod replay;
pub mod shrink;
pub mod summary;
pub mod words;

use optotype_base::error::Result;

pub use self::output::{Output, Status};
use crate::run;
use crate::store::{Kind, RunFolder};

/// Scores a run from its rows and writes its report.html.
pub fn rebuild(folder: &RunFolder) -> Result<Output> {
    let reopen = || RunFolder::read(&folder.path);
    match folder.kind() {
        Kind::Calibrate => calibration::output(
            &crate::run::calibrate::rescore(RunFolder::read(&folder.path)?)?,
            false,
        ),
        Kind::Agent => agent::output(&run::agent::rescore(reopen()?)?),
        Kind::Experiment => experiment::output(&run::experiment::rescore(reopen()?)?),
        Kind::Replay => replay::output(&run::replay::rescore(reopen()?)?),
    }
}
