//! Tasks: what an agent is told, how its page is set up and reset, and checks that it never sees.

mod app;
mod checks;
mod file;
mod probes;
mod runnable;
mod support;

pub use self::checks::has_word;
pub use self::file::load;
pub use self::runnable::Task;
pub use self::support::check_tasks;
