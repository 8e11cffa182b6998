//! An experiment as its run folder holds it.

use optotype_base::error::Result;
use serde::{Deserialize, Serialize};

use super::registration::{Frozen, Stamp, hash_of};
use crate::agent::rows::episodes::Episodes;
use crate::agent::rows::loading::load_episodes;
use crate::model::reply::{Attempt, Sent};
use crate::store::{ATTEMPTS, RunFolder, SENT};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExperimentSetup {
    /// The plan's file name.
    pub plan: String,
    /// `None` for an exploratory run.
    pub registration: Option<Stamp>,
    pub frozen: Frozen,
}

impl ExperimentSetup {
    pub fn is_exploratory(&self) -> bool {
        self.registration.is_none()
    }

    pub fn plan_hash(&self) -> String {
        match &self.registration {
            Some(stamp) => stamp.hash.clone(),
            None => self.frozen.hash(),
        }
    }
}

/// An experiment's folder, with all that its rows are checked against.
pub struct StoredExperiment {
    pub setup: ExperimentSetup,
    /// Of the design as it is in the folder today.
    pub design_hash: String,
    pub episodes: Episodes,
    pub sent: Vec<Sent>,
    pub calls: Vec<Attempt>,
}

pub fn load_experiment(folder: &RunFolder) -> Result<StoredExperiment> {
    Ok(StoredExperiment {
        setup: folder.setup()?,
        design_hash: hash_of(&folder.stored_setup()["frozen"]),
        episodes: load_episodes(folder)?,
        sent: folder.rows(SENT)?,
        calls: folder.rows(ATTEMPTS)?,
    })
}
