//! Asks models, hosted or embedded, within a budget.

mod budget;
mod cache_rates;
mod caller;
mod connect;
pub mod cost;
#[cfg_attr(not(feature = "smolvlm"), path = "embedded/absent.rs")]
mod embedded;
pub mod estimate;
pub mod generation;
pub mod provider;
pub mod queue;
pub mod reply;
pub mod request;
pub mod seam;
pub mod spec;
pub mod spending;
pub mod transport;
pub mod volume;

#[cfg(test)]
pub use self::budget::Budget;
pub use self::caller::{CallError, Caller, FRAMING_TOKENS, HIGHEST_FLAT_IMAGE_TOKENS};
pub use self::connect::{connect, is_former_revision, revision};
pub use self::request::{Request, Tool, ToolResult, Turn};
#[cfg(test)]
pub use self::seam::{Failure, Next};
pub use self::seam::{Model, Sitting};
pub use self::transport::Transport;
