//! `agent`: one task, through the loop.

mod fit;
pub mod flags;
pub mod report;
pub mod workflow;
