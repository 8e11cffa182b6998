//! Says that the agent is stuck, and keeps its history. After the Inertia paper (arXiv 2609.37176).

use super::seam::{Order, Past, Policy};
use super::stuck::{Rut, StuckDetector};
use crate::agent::rows::trial::InterventionKind;
use crate::editions::{NoticeWording, Wording};

pub struct Notice {
    detector: StuckDetector,
    words: &'static NoticeWording,
}

impl Notice {
    pub fn new(detector: StuckDetector, wording: &'static Wording) -> Self {
        Self {
            detector,
            words: &wording.notice,
        }
    }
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
