//! The `experiment` workflows: write a plan, size it, register it, run it, and judge it.

pub mod analysis;
mod defaults;
mod dry_run;
mod estimate;
mod evidence;
mod examinees;
pub mod flags;
pub mod git;
mod init;
mod ledger;
pub mod plan;
mod power;
mod register;
pub mod registration;
pub mod report;
mod run;
mod stored;
#[cfg(test)]
mod tests;
mod verdict;
mod watch;

pub use self::dry_run::{DryRun, dry_run};
pub use self::run::run;
pub use self::verdict::{ExperimentResult, rescore, verdict};
