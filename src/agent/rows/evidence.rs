//! What was true just before an experiment's first trial, as its run folder keeps it.

use optotype_base::keywords;
use serde::{Deserialize, Serialize};

use crate::agent::rows::attempts::PlanAttempt;

/// It is recorded once, so that a verdict needs no repository. It holds no path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evidence {
    /// `None` for an exploratory run.
    pub registration: Option<RegistrationInGit>,
    /// The hash of the design as the run folder stores it. That is not always the registration's:
    /// a later release may write out more of the same design, and hide more of its secrets.
    pub design: String,
    /// At the same tasks, arms and model, oldest first.
    pub earlier_attempts: Vec<PlanAttempt>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RegistrationInGit {
    pub hash: String,
    #[serde(flatten)]
    pub commit: Commit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Commit {
    /// The commit that was checked out, which held the registration.
    #[serde(rename = "commit")]
    Held(String),
    NoCommit(NoCommit),
}

keywords! {
    /// Why no commit is known to have held a registration.
    pub enum NoCommit {
        NoGit = "no_git",
        NoRepository = "no_repository",
        GitFailed = "git_failed",
        NeverCommitted = "never_committed",
        ChangedSinceCommit = "changed_since_commit",
    }
}

impl Evidence {
    pub fn commit(&self) -> Option<&str> {
        match &self.registration.as_ref()?.commit {
            Commit::Held(commit) => Some(commit),
            Commit::NoCommit(_) => None,
        }
    }
}
