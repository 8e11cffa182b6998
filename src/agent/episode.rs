//! What one trial is run with.

use super::arm::{Arm, LoopRules};
use super::task::Task;
use crate::editions::{Edition, Wording};
use crate::model::Caller;
use crate::store::RunFolder;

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
