//! Asks models, hosted or embedded, within a budget.

mod budget;
mod cache_rates;
mod caller;
mod connect;
pub mod cost;
#[cfg_attr(not(feature = "smolvlm"), path = "embedded/absent.rs")]
mod embedded;
mod generation;
mod hosted;
pub mod provider;
pub mod reply;
mod request;
mod seam;
pub mod spec;
pub mod spending;
mod transport;
pub mod volume;

pub use self::budget::Budget;
pub use self::caller::{CallError, Caller};
pub use self::connect::{connect, is_former_revision, revision};
pub use self::hosted::reported_usage;
pub use self::request::{Request, Tool, ToolResult, Turn};
pub use self::seam::Model;
#[cfg(test)]
pub use self::seam::{Failure, Next};
pub use self::transport::Transport;
