//! A posterior over curves of success against delivered size, which chooses where to test.
//!
//! One curve does not hold for a real model at every edge, so a pick is always tested on its own
//! calls as well.

use crate::betting::AIM;
use crate::tally::Tally;

const FEWEST_STEERING_CALLS: usize = 2;

/// Calls that follow no curve, at any size.
const WILD_CALLS: f64 = 0.02;

/// A call tells most where about this share is legible.
const INFORMATIVE: f64 = 0.6;

/// Spreads, steps and widths are in log size. Each pair is a value and its weight.
pub struct Prior {
    /// The sizes at which half succeeds, in pixels: the grid's ends, and the prior's centre.
    pub midpoints_px: [f64; 2],
    pub usual_midpoint_px: f64,
    pub midpoint_spread: f64,
    pub midpoint_step: f64,
    pub widths: &'static [f64],
    /// The share of a call's items that are missed at any size.
    pub lapses: &'static [(f64, f64)],
    /// The share of calls that fail whole at any size.
    pub blank_calls: &'static [(f64, f64)],
    /// Testing starts where the image allows this share. One just at the aim takes long to tell.
    pub comfortable: f64,
    pub most_steering_calls: usize,
}

struct Curve {
    /// The share that the image allows at each candidate.
    legible: Vec<f64>,
    /// For each lapse rate, and within it for each rate of blank calls.
    weights: Vec<f64>,
}

impl Curve {
    fn weight(&self) -> f64 {
        self.weights.iter().sum()
    }
}

pub struct Curves {
    prior: &'static Prior,
    candidates: usize,
    curves: Vec<Curve>,
    calls: Vec<(usize, Tally)>,
}

impl Prior {
    /// Each lapse rate with each rate of blank calls, and the weight of the two.
    fn limits(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        self.lapses.iter().flat_map(|&(lapse, weight)| {
            let blanks = self.blank_calls.iter();
            blanks.map(move |&(blank, other)| (lapse, blank, weight * other))
        })
    }
}

impl Curves {
    pub fn new(prior: &'static Prior, sizes_px: &[f64]) -> Self {
        let [lowest, highest] = prior.midpoints_px.map(f64::ln);
        let mut curves = Vec::new();
        for step in 0..=((highest - lowest) / prior.midpoint_step) as u32 {
            let midpoint = lowest + f64::from(step) * prior.midpoint_step;
            let surprise = (midpoint - prior.usual_midpoint_px.ln()) / prior.midpoint_spread;
            let weight = (-0.5 * surprise * surprise).exp();
            for width in prior.widths {
                let legible = |px: &f64| 1.0 / (1.0 + ((midpoint - px.ln()) / width).exp());
                curves.push(Curve {
                    legible: sizes_px.iter().map(legible).collect(),
                    weights: prior.limits().map(|(.., share)| weight * share).collect(),
                });
            }
        }
        Self {
            prior,
            candidates: sizes_px.len(),
            curves,
            calls: Vec::new(),
        }
    }

    pub fn record(&mut self, candidate: usize, answer: Tally) {
        let orders =
            statrs::function::factorial::binomial(answer.shown().into(), answer.read.into());
        // Hundreds of calls would otherwise take every weight down to zero.
        let scale = 1.0 / self.total_weight();
        for curve in &mut self.curves {
            let by_lapse = curve.weights.chunks_mut(self.prior.blank_calls.len());
            for (weights, (lapse, _)) in by_lapse.zip(self.prior.lapses) {
                let chance = (1.0 - lapse) * curve.legible[candidate];
                let by_curve = orders
                    * chance.powi(answer.read as i32)
                    * (1.0 - chance).powi(answer.missed as i32);
                for (weight, &(blank, _)) in weights.iter_mut().zip(self.prior.blank_calls) {
                    *weight *= scale * likelihood(answer, by_curve, blank);
                }
            }
        }
        self.calls.push((candidate, answer));
    }

    /// Where to ask next. `None` once the place to start is known to within one candidate.
    pub fn steer(&self) -> Option<usize> {
        let lowest = self.cheapest_reaching(self.prior.comfortable, 0.15);
        let highest = self.cheapest_reaching(self.prior.comfortable, 0.85);
        let is_known = self.calls.len() >= FEWEST_STEERING_CALLS && highest <= lowest + 1;
        if is_known || self.candidates <= 1 || self.calls.len() >= self.prior.most_steering_calls {
            return None;
        }
        Some(self.informative())
    }

    pub fn informative(&self) -> usize {
        self.cheapest_reaching(INFORMATIVE, 0.5)
    }

    pub fn comfortable(&self) -> usize {
        self.cheapest_reaching(self.prior.comfortable, 0.5)
    }

    /// Never more than one above a candidate that was read whole, whatever the curves say.
    pub fn start(&self) -> usize {
        let read_whole = self.calls.iter().filter(|(_, answer)| answer.missed == 0);
        let ceilings = read_whole.map(|(candidate, _)| candidate + 1);
        ceilings.fold(self.comfortable(), usize::min)
    }

    /// The first candidate at which the image allows `share` with this probability; else the last.
    pub fn cheapest_reaching(&self, share: f64, probability: f64) -> usize {
        let total = self.total_weight();
        let reaches = |&candidate: &usize| {
            let reaching = self
                .curves
                .iter()
                .filter(|curve| curve.legible[candidate] >= share);
            reaching.map(Curve::weight).sum::<f64>() >= probability * total
        };
        (0..self.candidates)
            .find(reaches)
            .unwrap_or(self.candidates.saturating_sub(1))
    }

    /// The probability that the model falls short of the aim at every size.
    pub fn chance_of_a_low_ceiling(&self) -> f64 {
        let mut low = 0.0;
        for curve in &self.curves {
            for (weight, (lapse, blank, _)) in curve.weights.iter().zip(self.prior.limits()) {
                low += weight * f64::from((1.0 - lapse) * (1.0 - blank) < AIM);
            }
        }
        low / self.total_weight()
    }

    fn total_weight(&self) -> f64 {
        self.curves.iter().map(Curve::weight).sum()
    }
}

fn likelihood(answer: Tally, by_curve: f64, blank_calls: f64) -> f64 {
    let otherwise = if answer.read == 0 {
        blank_calls
    } else {
        WILD_CALLS / f64::from(answer.shown())
    };
    (1.0 - blank_calls - WILD_CALLS) * by_curve + otherwise
}
