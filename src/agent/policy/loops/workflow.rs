//! The `loops` workflow: counts repeated actions in a log.

use std::path::Path;

use optotype_base::error::{Result, reject};

use super::count::Loops;
use super::log;
use crate::store::TRIALS;

/// `source` is a run folder, its trials.jsonl, or phoneshell's audit.jsonl.
pub fn run(source: &Path) -> Result<Loops> {
    let file = if source.is_dir() {
        source.join(TRIALS)
    } else {
        source.to_owned()
    };
    let mut loops = Loops::default();
    log::read(&file, |number, line| loops.add(number, line))?;
    if loops.trials == 0 && !loops.upper_bound {
        reject!(
            "{} has no line with an agent's `steps` or an audit `event`; \
             give a run's trials.jsonl or phoneshell's audit.jsonl",
            file.display()
        );
    }
    Ok(loops)
}
