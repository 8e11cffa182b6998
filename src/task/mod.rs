//! Tasks: what an agent is told, how its page is set up and reset, and checks that it never sees.

mod address;
mod app;
mod checks;
mod file;
pub mod preflight;
mod probes;
mod runnable;
mod support;
mod syntax;
mod text;

pub use self::file::load;
pub use self::runnable::Task;
pub use self::support::check_tasks;
pub use self::text::has_word;
