//! What was found, and what follows from it: allowing, baselines and the exit status.

pub mod allow;
mod app_text;
pub mod baseline;
pub mod catalogue;
pub mod ci_files;
pub mod ci_flags;
pub mod explain;
mod looked_for;
mod older_stand_in;
pub mod outcome;
mod regressions;
