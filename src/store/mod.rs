//! Run folders and ledgers on disk. Scores and reports are pure functions of these.

pub mod changes;
pub mod destination;
pub mod folder;
pub mod journal;
pub mod time;
mod torn;

pub use self::folder::{
    ATTEMPTS, CHARGES, CONVERSATIONS, EVENTS, IMAGES, Kind, RunFolder, SENT, TRIALS,
};
pub use self::journal::Journal;
