//! The `Model` seam: one request in, one reply out.

use std::time::Duration;

use optotype_base::error::Result;
use optotype_base::files::sha256;

use super::reply::Reply;
use super::request::Request;
use crate::store::RunFolder;

pub trait Model: Send + Sync {
    /// Makes one attempt. Retries, budgets and logging are the `Caller`'s.
    fn ask(&self, request: &Request) -> Result<Reply, Failure>;

    /// The same, for a model that must know which trial the request is of.
    fn ask_in(&self, _trial: &str, request: &Request) -> Result<Reply, Failure> {
        self.ask(request)
    }

    /// Comes before a run's first request. A model that remembers may refuse the run.
    fn begin(&self, _sitting: &Sitting) -> Result<()> {
        Ok(())
    }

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

/// The run that a model is about to be asked in.
pub struct Sitting {
    /// The same each time that the run is resumed.
    pub run: String,
    /// No other run can have shown what this one shows.
    pub is_all_new: bool,
}

impl Sitting {
    pub fn of(folder: &RunFolder, is_all_new: bool) -> Self {
        Self {
            run: sha256(format!("{} {}", folder.created(), folder.stored_setup())),
            is_all_new,
        }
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
