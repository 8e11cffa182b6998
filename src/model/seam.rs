//! The `Model` seam: one request in, one reply out.

use std::time::Duration;

use super::reply::Reply;
use super::request::Request;

pub trait Model: Send + Sync {
    /// Makes one attempt. Retries, budgets and logging are the `Caller`'s.
    fn ask(&self, request: &Request) -> Result<Reply, Failure>;

    /// What pins its weights, where that can be known before asking.
    fn revision(&self) -> Option<String> {
        None
    }

    /// Whether an earlier release recorded its weights as this.
    fn was_called(&self, _revision: &str) -> bool {
        false
    }

    /// What a hosted model is asked for as.
    fn name(&self) -> Option<&str> {
        None
    }

    /// The host, and any port, that its requests go to.
    fn host(&self) -> Option<String> {
        None
    }
}

/// An attempt that brought no answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub message: String,
    pub next: Next,
    /// The model may have run, so the attempt may be billed.
    pub maybe_billed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    /// Try again, after the server's own delay if it named one.
    Retry(Option<Duration>),
    /// This request will never work, but others may.
    Skip,
    /// No request will work.
    Halt,
}
