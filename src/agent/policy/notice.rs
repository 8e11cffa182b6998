//! Says that the agent is stuck, and keeps its history. After the Inertia paper (arXiv 2609.37176).

use crate::agent::policy::{Detector, Order, Past, Policy};
use crate::agent::prompts::REPEATED;

pub const NO_EFFECT: &str = "Your last call did not change the screen. Try something else.";
pub const CYCLE: &str = "Your last {times} calls went back and forth between the same two screens.";

pub struct Notice(pub Detector);

impl Policy for Notice {
    fn before_request(&mut self, past: &Past<'_>) -> Vec<Order> {
        let Some(stuck) = self.0.find(past, 0) else {
            return Vec::new();
        };
        let words = match stuck.steps.len() {
            _ if stuck.is_cycle => CYCLE,
            1 => NO_EFFECT,
            _ => REPEATED,
        };
        vec![
            Order::Log("notice", stuck.detail()),
            Order::Note(words.replace("{times}", &stuck.steps.len().to_string())),
        ]
    }
}
