//! What holds for every command of a run.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use crate::agent::arm::Arm;
use crate::api::forward::Upstream;
use crate::model::Caller;
use crate::model::cost::Prices;

#[derive(Clone)]
pub struct CommandRules {
    /// The plan's, in which they run.
    pub folder: PathBuf,
    /// This and the next are for one trial.
    pub time_limit: Duration,
    pub max_usd: Option<f64>,
    pub serve_on: SocketAddr,
    pub forward: Option<Upstream>,
    /// And the replies to them.
    pub keeps_screenshots: bool,
}

/// Those of `given` that apply to an arm. A command may call any model, so it is never free unasked.
pub fn prices_of(arm: &Arm, given: Option<Prices>) -> Option<Prices> {
    match arm.command {
        Some(_) => given,
        None => Caller::prices_for(&arm.model, given),
    }
}
