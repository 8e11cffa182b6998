//! `loops`: counts repeated actions in a log.

mod count;
pub mod flags;
mod log;
mod report;
mod workflow;
