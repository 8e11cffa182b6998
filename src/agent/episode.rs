//! What one trial is run with.

use crate::editions::{Edition, Wording};
use crate::model::Caller;
use crate::schema::arm::{Arm, LoopRules};
use crate::store::RunFolder;
use crate::task::Task;

pub struct Episode<'a> {
    pub edition: Edition,
    pub task: &'a Task,
    pub repeat: usize,
    /// Of the noise.
    pub seed: u64,
    pub arm: &'a Arm,
    pub rules: &'a LoopRules,
    pub caller: &'a Caller<'a>,
    pub folder: &'a RunFolder,
}

impl Episode<'_> {
    pub(super) fn wording(&self) -> &'static Wording {
        &self.edition.contents().wording
    }
}
