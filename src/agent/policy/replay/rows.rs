//! The rows of a `replay` run.

use serde::{Deserialize, Serialize};

use crate::agent::policy::settings::PolicySpec;
use crate::agent::tools::action::Action;
use crate::editions::Edition;
use crate::model::reply::Reply;
use crate::model::spec::ModelSpec;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    /// That of the source.
    pub edition: Edition,
    /// When the run that the states are from was started, which names it.
    pub source: String,
    pub states: Vec<State>,
    /// The unmodified agent is tried too.
    pub policies: Vec<PolicySpec>,
    pub samples: usize,
}

/// The moment at which a trial first made the same call twice to no effect.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    /// Its trial's place in the source's rows.
    pub row: usize,
    pub task: String,
    /// The steps before it.
    pub steps: usize,
    pub action: Action,
    pub model: ModelSpec,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sample {
    pub state: usize,
    pub policy: Option<PolicySpec>,
    pub sample: usize,
    pub reply: Reply,
    /// `None` if the reply's call was malformed. It is never carried out.
    pub action: Option<Action>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Halt { reason: String },
}

impl Setup {
    /// No policy, and then each in turn.
    pub fn variants(&self) -> impl Iterator<Item = Option<&PolicySpec>> {
        std::iter::once(None).chain(self.policies.iter().map(Some))
    }

    pub fn calls(&self) -> usize {
        self.states.len() * self.variants().count() * self.samples
    }
}
