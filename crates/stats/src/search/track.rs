//! What a search knows of one skill, beforehand and so far.

use super::course::Goal;
use super::curves::{Curves, Prior};
use super::verdict::Risk;

pub const READING: Prior = Prior {
    midpoints_px: [1.5, 60.0],
    usual_midpoint_px: 5.0,
    midpoint_spread: 0.7,
    midpoint_step: 0.04,
    widths: &[0.05, 0.08, 0.12, 0.18],
    lapses: &[
        (0.01, 0.5),
        (0.05, 0.25),
        (0.12, 0.1),
        (0.22, 0.1),
        (0.38, 0.05),
    ],
    blank_calls: &[(0.01, 0.75), (0.15, 0.2), (0.35, 0.05)],
    comfortable: 0.97,
    most_steering_calls: 5,
};
/// Hits fall off far more gently with size than reading does.
pub const POINTING: Prior = Prior {
    midpoints_px: [0.5, 200.0],
    usual_midpoint_px: 6.0,
    midpoint_spread: 1.2,
    midpoint_step: 0.08,
    widths: &[0.15, 0.22, 0.3],
    comfortable: 0.955,
    ..READING
};

/// A reference delivers this many times its candidate's size, if there is one so large.
const REFERENCE_SCALE: f64 = 2.0;
/// The curve has levelled off where the image allows this share, with this probability.
const LEVEL: f64 = 0.94;
const LEVEL_PROBABILITY: f64 = 0.93;

pub struct Track<'a> {
    sizes_px: &'a [f64],
    pub goal: Goal,
    pub curves: Curves,
    pub risk: Risk,
    pub calls_left: usize,
}

impl<'a> Track<'a> {
    pub fn new(prior: &'static Prior, sizes_px: &'a [f64], goal: Goal, calls_left: usize) -> Self {
        Self {
            sizes_px,
            goal,
            curves: Curves::new(prior, sizes_px),
            risk: Risk::new(),
            calls_left,
        }
    }

    pub fn last(&self) -> usize {
        self.sizes_px.len() - 1
    }

    pub fn reference_for(&self, candidate: usize) -> usize {
        let enough = REFERENCE_SCALE * self.sizes_px[candidate] * 0.99;
        let mut larger = candidate..self.last();
        let found = larger.find(|&other| self.sizes_px[other] >= enough);
        found.unwrap_or(self.last())
    }

    pub fn level_from(&self) -> usize {
        self.curves.cheapest_reaching(LEVEL, LEVEL_PROBABILITY)
    }

    /// Whether the curve may have levelled off already at a cheaper candidate above `floor`.
    pub fn may_level_earlier(&self, floor: usize) -> bool {
        let at_the_least = self
            .curves
            .cheapest_reaching(LEVEL, 1.0 - LEVEL_PROBABILITY);
        self.level_from() > at_the_least.max(floor)
    }
}
