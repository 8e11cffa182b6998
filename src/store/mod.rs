//! Run folders and ledgers on disk. Scores and reports are pure functions of these.

mod calibration;
mod episodes;
mod folder;
pub mod foreign;
pub mod git;
mod journal;
pub mod labels;
pub mod log;
pub mod registration;
mod torn;

pub use calibration::load_calibration;
pub use episodes::{load_design, load_episodes, load_experiment};
pub use folder::{ATTEMPTS, EVENTS, IMAGES, Kind, RunFolder, SENT, TRIALS};
pub use journal::Journal;
