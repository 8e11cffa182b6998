//! Drops all history for good, and goes on from the task and the screen. After the Inertia paper.

use crate::agent::policy::{Detector, Order, Past, Policy};

pub struct Reset {
    detector: Detector,
    dropped: usize,
}

impl Reset {
    pub fn new(detector: Detector) -> Self {
        Self {
            detector,
            dropped: 0,
        }
    }
}

impl Policy for Reset {
    fn before_request(&mut self, past: &Past<'_>) -> Vec<Order> {
        let Some(stuck) = self.detector.find(past, self.dropped) else {
            return Vec::new();
        };
        self.dropped = past.steps.len();
        vec![
            Order::Log("reset", stuck.detail()),
            Order::Hide((0..self.dropped).collect()),
        ]
    }
}
