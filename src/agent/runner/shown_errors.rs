//! Says why a trial was lost as soon as it is, while the run can still be stopped and mended.

use std::collections::BTreeSet;

use crate::agent::rows::episodes::TrialRow;
use crate::render::progress::note;

/// Of each arm. Errors may differ in nothing but a time or a port.
const MOST_SHOWN: usize = 3;

#[derive(Default)]
pub struct ShownErrors(BTreeSet<(String, String)>);

impl ShownErrors {
    pub fn show(&mut self, row: &TrialRow) {
        let outcome = row.trial.outcome;
        let Some(error) = row.trial.error.as_ref().filter(|_| outcome.is_lost()) else {
            return;
        };
        let shown = self.0.iter().filter(|(arm, _)| *arm == row.arm).count();
        if shown < MOST_SHOWN && self.0.insert((row.arm.clone(), error.clone())) {
            note(&format!(
                "{outcome} in arm {}, task `{}`: {error}",
                row.arm, row.task
            ));
        }
    }
}
