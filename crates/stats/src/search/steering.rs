//! Chooses where testing starts, from a posterior over reading curves in delivered pixels.
//!
//! One curve does not hold for a real model at every edge, so it steers and decides nothing.

use crate::tally::Tally;

pub const MOST_CALLS: usize = 6;
const FEWEST_CALLS: usize = 2;

/// The em sizes at which half is read, in pixels: the grid's ends, and the prior's centre.
const MIDPOINTS_PX: [f64; 2] = [2.0, 60.0];
const USUAL_MIDPOINT_PX: f64 = 7.0;
/// In log size.
const MIDPOINT_SPREAD: f64 = 0.6;
const MIDPOINT_STEP: f64 = 0.03;
const WIDTHS: [f64; 4] = [0.04, 0.07, 0.1, 0.16];

const LAPSE: f64 = 0.03;
/// Calls that read nothing, and calls that follow no curve, at any size.
const BLANK_CALLS: f64 = 0.08;
const WILD_CALLS: f64 = 0.02;

/// A call tells most where about this share is legible.
const INFORMATIVE: f64 = 0.6;
/// Testing starts where this share is legible. A candidate just at the aim takes long to tell.
const COMFORTABLE: f64 = 0.955;

struct WeightedCurve {
    /// The share that is legible at each candidate.
    legible: Vec<f64>,
    weight: f64,
}

pub struct Steering {
    candidates: usize,
    curves: Vec<WeightedCurve>,
    calls: Vec<(usize, Tally)>,
}

impl Steering {
    pub fn new(need_px: &[f64]) -> Self {
        let [lowest, highest] = MIDPOINTS_PX.map(f64::ln);
        let mut curves = Vec::new();
        for step in 0..=((highest - lowest) / MIDPOINT_STEP) as u32 {
            let midpoint = lowest + f64::from(step) * MIDPOINT_STEP;
            let surprise = (midpoint - USUAL_MIDPOINT_PX.ln()) / MIDPOINT_SPREAD;
            for width in WIDTHS {
                let legible = |px: &f64| 1.0 / (1.0 + ((midpoint - px.ln()) / width).exp());
                curves.push(WeightedCurve {
                    legible: need_px.iter().map(legible).collect(),
                    weight: (-0.5 * surprise * surprise).exp(),
                });
            }
        }
        Self {
            candidates: need_px.len(),
            curves,
            calls: Vec::new(),
        }
    }

    pub fn calls(&self) -> &[(usize, Tally)] {
        &self.calls
    }

    /// `None` once the place to start is known to within one candidate.
    pub fn next_candidate(&self) -> Option<usize> {
        let lowest = self.cheapest_reaching(COMFORTABLE, 0.15);
        let highest = self.cheapest_reaching(COMFORTABLE, 0.85);
        let is_known = self.calls.len() >= FEWEST_CALLS && highest <= lowest + 1;
        if is_known || self.candidates <= 1 || self.calls.len() >= MOST_CALLS {
            return None;
        }
        Some(self.cheapest_reaching(INFORMATIVE, 0.5))
    }

    pub fn record(&mut self, strings: Tally) {
        let Some(candidate) = self.next_candidate() else {
            return;
        };
        for curve in &mut self.curves {
            curve.weight *= likelihood(strings, curve.legible[candidate]);
        }
        self.calls.push((candidate, strings));
    }

    /// Never more than one above a candidate that was read whole, whatever the curves say.
    pub fn likeliest(&self) -> usize {
        let read_whole = self.calls.iter().filter(|(_, strings)| strings.missed == 0);
        let ceilings = read_whole.map(|(candidate, _)| candidate + 1);
        ceilings.fold(self.cheapest_reaching(COMFORTABLE, 0.5), usize::min)
    }

    /// The first candidate at which `share` is legible with this probability; else the last.
    fn cheapest_reaching(&self, share: f64, probability: f64) -> usize {
        let total: f64 = self.curves.iter().map(|curve| curve.weight).sum();
        let reaches = |&candidate: &usize| {
            let reaching = self
                .curves
                .iter()
                .filter(|curve| curve.legible[candidate] >= share);
            reaching.map(|curve| curve.weight).sum::<f64>() >= probability * total
        };
        (0..self.candidates)
            .find(reaches)
            .unwrap_or(self.candidates.saturating_sub(1))
    }
}

fn likelihood(strings: Tally, legible: f64) -> f64 {
    let chance = (1.0 - LAPSE) * legible;
    let orders = statrs::function::factorial::binomial(strings.shown().into(), strings.read.into());
    let by_curve =
        orders * chance.powf(strings.read.into()) * (1.0 - chance).powf(strings.missed.into());
    let otherwise = if strings.read == 0 {
        BLANK_CALLS
    } else {
        WILD_CALLS / f64::from(strings.shown())
    };
    (1.0 - BLANK_CALLS - WILD_CALLS) * by_curve + otherwise
}
