//! Tasks: what an agent is told, how its page is set up and reset, and checks that it never sees.

mod address;
mod app;
mod checks;
pub mod definition;
mod file;
pub mod preflight;
mod probes;
mod runnable;
mod support;
mod syntax;
mod text;
mod witnessed;

pub use self::file::{hash_file, load, load_for_commands};
pub use self::runnable::Task;
pub use self::support::check_tasks;
pub use self::text::has_word;
pub use self::witnessed::ServedTask;
