//! Takes only the duplicate attempts out of the history, and names the action. After the Inertia paper.

use std::collections::BTreeSet;

use crate::agent::policy::{Detector, Order, Past, Policy};

pub const REMOVED: &str =
    "Repeating {action} got nowhere, so the repeats were removed from this conversation.";

pub struct SelectiveReset {
    detector: Detector,
    removed: BTreeSet<usize>,
}

impl SelectiveReset {
    pub fn new(detector: Detector) -> Self {
        Self {
            detector,
            removed: BTreeSet::new(),
        }
    }
}

impl Policy for SelectiveReset {
    fn before_request(&mut self, past: &Past<'_>) -> Vec<Order> {
        let Some(stuck) = self.detector.find(past, 0) else {
            return Vec::new();
        };
        self.removed.extend(stuck.duplicates());
        vec![
            Order::Log("reset", stuck.detail()),
            Order::Hide(self.removed.iter().copied().collect()),
            Order::Note(REMOVED.replace("{action}", &stuck.action)),
        ]
    }
}
