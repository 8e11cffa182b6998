//! What is stored: run folders and their rows. Scores and reports are pure functions of these.

pub mod calibration;
pub mod episodes;
mod folder;
pub mod foreign;
mod journal;
pub mod log;
pub mod replay;
pub mod trial;

pub use folder::{Kind, RunFolder, differences};
pub use journal::{Journal, read_rows};

pub const TRIALS: &str = "trials.jsonl";
pub const ATTEMPTS: &str = "attempts.jsonl";
pub const EVENTS: &str = "events.jsonl";

pub fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
