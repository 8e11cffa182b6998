//! What was found, and what follows from it: allowing, baselines and the exit status.

pub mod allow;
pub mod baseline;
pub mod ci_flags;
mod regressions;
