//! Takes only the duplicate attempts out of the history, and names the action.
//! After the Inertia paper.

use std::collections::BTreeSet;

use super::seam::{Order, Past, Policy};
use super::stuck::StuckDetector;
use crate::agent::rows::trial::InterventionKind;
use crate::editions::Wording;

pub struct SelectiveReset {
    detector: StuckDetector,
    wording: &'static Wording,
    removed_steps: BTreeSet<usize>,
}

impl SelectiveReset {
    pub fn new(detector: StuckDetector, wording: &'static Wording) -> Self {
        Self {
            detector,
            wording,
            removed_steps: BTreeSet::new(),
        }
    }
}

impl Policy for SelectiveReset {
    fn before_request(&mut self, past: &Past<'_>) -> Vec<Order> {
        let Some(stuck) = self.detector.find(past, 0) else {
            return Vec::new();
        };
        self.removed_steps.extend(stuck.duplicates());
        let action = stuck.last.described_in(&self.wording.steps);
        let words = &self.wording.selective_reset;
        vec![
            Order::Log(InterventionKind::Reset, stuck.detail()),
            Order::Hide(self.removed_steps.iter().copied().collect()),
            Order::Note(words.removed.fill(&[("action", &action)])),
        ]
    }
}
