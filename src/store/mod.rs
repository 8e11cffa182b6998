//! Run folders and ledgers on disk. Scores and reports are pure functions of these.

mod calibration;
pub mod changes;
pub mod destination;
mod episodes;
mod folder;
pub mod foreign;
pub mod git;
mod journal;
pub mod labels;
pub mod log;
pub mod registration;
pub mod time;
mod torn;

pub use self::calibration::load_calibration;
pub use self::episodes::{load_design, load_episodes, load_experiment};
pub use self::folder::{ATTEMPTS, EVENTS, IMAGES, Kind, RunFolder, SENT, TRIALS};
pub use self::journal::Journal;
