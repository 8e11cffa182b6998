//! `compare`: two sets of paired results, our own or another harness's.

mod comparison;
mod divergence;
pub mod flags;
mod flips;
mod foreign;
mod report;
pub mod scoresheet;
mod workflow;
