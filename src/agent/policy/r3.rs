//! Gives a stuck agent a few attempts with no history. The first that changes the screen joins the old history, which
//! then returns; if none does, the run ends. After the Inertia paper.

use crate::agent::policy::{Detector, Order, Past, Policy};

pub struct R3 {
    detector: Detector,
    attempts: usize,
    /// The first step of the attempts, while they last.
    began: Option<usize>,
    /// Attempts that missed, which never return to the history.
    misses: Vec<usize>,
    recovered_at: usize,
}

impl R3 {
    pub fn new(detector: Detector, attempts: usize) -> Self {
        Self {
            detector,
            attempts,
            began: None,
            misses: Vec::new(),
            recovered_at: 0,
        }
    }
}

impl Policy for R3 {
    fn before_request(&mut self, past: &Past<'_>) -> Vec<Order> {
        let now = past.steps.len();
        let attempt = |detail: String| {
            vec![
                Order::Log("attempt", detail),
                Order::Hide((0..now).collect()),
            ]
        };
        let Some(began) = self.began else {
            let Some(stuck) = self.detector.find(past, self.recovered_at) else {
                return Vec::new();
            };
            self.began = Some(now);
            return attempt(format!("1 of {}, after {}", self.attempts, stuck.detail()));
        };
        if past.steps[now - 1].signature != past.signature {
            (self.began, self.recovered_at) = (None, now);
            return vec![
                Order::Log("recovered", past.steps[now - 1].described()),
                Order::Hide(self.misses.clone()),
            ];
        }
        self.misses.push(now - 1);
        match now - began {
            made if made < self.attempts => attempt(format!("{} of {}", made + 1, self.attempts)),
            made => vec![
                Order::Log(
                    "ended",
                    format!("{made} attempts did not change the screen"),
                ),
                Order::End,
            ],
        }
    }
}
