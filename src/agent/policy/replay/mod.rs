//! `replay`: asks a model again from recorded stuck states, under each policy.

mod analysis;
pub mod flags;
pub mod report;
pub mod request;
mod rows;
pub mod workflow;
