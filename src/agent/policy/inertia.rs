//! Three ways to deal with a stuck agent's history. After the Inertia paper (arXiv 2609.37176).

use std::collections::BTreeSet;

use super::seam::{Order, Past, Policy};
use super::stuck::{Rut, StuckDetector};
use crate::agent::rows::trial::InterventionKind;
use crate::editions::{NoticeWording, Wording};

/// Says that the agent is stuck, and keeps its history.
pub struct Notice {
    pub detector: StuckDetector,
    pub words: &'static NoticeWording,
}

impl Policy for Notice {
    fn before_request(&mut self, past: &Past<'_>) -> Vec<Order> {
        let Some(stuck) = self.detector.find(past, 0) else {
            return Vec::new();
        };
        let times = stuck.steps.len();
        let values = [("times", &*times.to_string())];
        let note = match stuck.rut {
            Rut::Cycle => self.words.cycle.fill(&values),
            Rut::Repeat if times == 1 => self.words.no_effect.into(),
            Rut::Repeat => self.words.repeated.fill(&values),
        };
        vec![
            Order::Log(InterventionKind::Notice, stuck.detail()),
            Order::Note(note),
        ]
    }
}

/// Takes only the duplicate attempts out of the history, and names the action.
pub struct SelectiveReset {
    pub detector: StuckDetector,
    pub wording: &'static Wording,
    pub removed_steps: BTreeSet<usize>,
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

/// Drops all history for good, and goes on from the task and the screen.
pub struct Reset {
    pub detector: StuckDetector,
    pub dropped_steps: usize,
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
