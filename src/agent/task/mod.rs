//! Tasks: what an agent is told, how its page is set up and reset, and checks that it never sees.

mod address;
mod app;
mod checks;
mod commands;
mod crash;
pub mod definition;
mod file;
mod hashes;
pub mod preflight;
mod probes;
mod rehearsal;
mod runnable;
mod support;
mod syntax;
mod text;
mod witnessed;
mod written_commands;

pub use self::file::{load, load_for_commands};
pub use self::hashes::hash_named_files;
pub use self::rehearsal::rehearse;
pub use self::runnable::Task;
pub use self::support::check_tasks;
pub use self::text::has_word;
pub use self::witnessed::ServedTask;
