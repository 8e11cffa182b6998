//! The agent loop: observe, ask, execute, report truthfully, repeat. `steps.rs` is the loop itself.
//!
//! All its I/O is here; policies do none. All its words are the edition's.

mod addresses;
mod answer;
pub mod arm;
pub mod boxes;
pub mod command;
pub mod divergence;
pub mod endpoints;
mod episode;
pub mod examinee;
mod executor;
pub mod filmstrip;
mod history;
mod live_trial;
mod look;
mod moves;
mod observation;
mod orders;
pub mod policy;
pub mod prompts;
pub mod rows;
pub mod runner;
mod screens;
mod steps;
pub mod task;
#[cfg(test)]
mod tests;
pub mod thinking;
pub mod tools;

pub use self::answer::action_in;
pub use self::episode::Episode;
