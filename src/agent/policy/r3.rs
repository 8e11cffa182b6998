//! Gives a stuck agent a few attempts with no history. The first that changes the screen joins the
//! old history, which then returns; if none does, the run ends. After the Inertia paper.

use super::seam::{Order, Past, Policy};
use super::stuck::StuckDetector;
use crate::agent::rows::trial::InterventionKind;

pub struct R3 {
    detector: StuckDetector,
    attempts: usize,
    /// The first step of the attempts, while they last.
    first_attempt: Option<usize>,
    /// Attempts that missed, which never return to the history.
    misses: Vec<usize>,
    recovered_at: usize,
}

impl R3 {
    pub fn new(detector: StuckDetector, attempts: usize) -> Self {
        Self {
            detector,
            attempts,
            first_attempt: None,
            misses: Vec::new(),
            recovered_at: 0,
        }
    }

    fn begin_if_stuck(&mut self, past: &Past<'_>) -> Vec<Order> {
        let Some(stuck) = self.detector.find(past, self.recovered_at) else {
            return Vec::new();
        };
        self.first_attempt = Some(past.steps.len());
        let detail = format!("1 of {}, after {}", self.attempts, stuck.detail());
        attempt(past, detail)
    }
}

impl Policy for R3 {
    fn before_request(&mut self, past: &Past<'_>) -> Vec<Order> {
        let Some(first_attempt) = self.first_attempt else {
            return self.begin_if_stuck(past);
        };
        let now = past.steps.len();
        let last = &past.steps[now - 1];
        if last.signature != past.signature {
            self.first_attempt = None;
            self.recovered_at = now;
            return vec![
                Order::Log(InterventionKind::Recovered, last.described()),
                Order::Hide(self.misses.clone()),
            ];
        }
        self.misses.push(now - 1);
        let made = now - first_attempt;
        if made < self.attempts {
            return attempt(past, format!("{} of {}", made + 1, self.attempts));
        }
        let detail = format!("{made} attempts did not change the screen");
        vec![Order::Log(InterventionKind::Ended, detail), Order::GiveUp]
    }
}

fn attempt(past: &Past<'_>, detail: String) -> Vec<Order> {
    vec![
        Order::Log(InterventionKind::Attempt, detail),
        Order::Hide((0..past.steps.len()).collect()),
    ]
}
