//! Drops all history for good, and goes on from the task and the screen. After the Inertia paper.

use super::seam::{Order, Past, Policy};
use super::stuck::StuckDetector;
use crate::agent::rows::trial::InterventionKind;

pub struct Reset {
    detector: StuckDetector,
    dropped_steps: usize,
}

impl Reset {
    pub fn new(detector: StuckDetector) -> Self {
        Self {
            detector,
            dropped_steps: 0,
        }
    }
}

impl Policy for Reset {
    fn before_request(&mut self, past: &Past<'_>) -> Vec<Order> {
        let Some(stuck) = self.detector.find(past, self.dropped_steps) else {
            return Vec::new();
        };
        self.dropped_steps = past.steps.len();
        vec![
            Order::Log(InterventionKind::Reset, stuck.detail()),
            Order::Hide((0..self.dropped_steps).collect()),
        ]
    }
}
