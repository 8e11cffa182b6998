//! `bench`: times the path.

pub mod flags;
mod report;
mod workflow;
