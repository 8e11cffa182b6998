//! The agent loop: observe, ask, execute, report truthfully, repeat. `steps.rs` is the loop itself.
//!
//! All its I/O is here; policies do none. All its words are the edition's.

mod addresses;
mod answer;
pub mod boxes;
mod cover;
mod episode;
mod executor;
pub mod fit;
mod history;
mod live_trial;
mod look;
mod observation;
mod orders;
mod policy;
pub mod prompts;
pub mod replay;
mod screens;
mod steps;
#[cfg(test)]
mod tests;
mod usable;

pub use self::answer::action_in;
pub use self::episode::Episode;
