//! The logistic curve in log size, and the grid of candidates that it is fitted on.
//!
//! A grid cannot fail to converge when the data separate perfectly, as they often do.

use crate::betting::AIM;

/// Candidate midpoints are this far apart in log size.
pub(super) const MIDPOINT_STEP: f64 = 0.02;
const WIDTHS: [f64; 9] = [0.03, 0.045, 0.065, 0.09, 0.12, 0.16, 0.22, 0.3, 0.45];
const LAPSES: [f64; 14] = [
    0.001, 0.01, 0.02, 0.035, 0.05, 0.065, 0.08, 0.09, 0.097, 0.11, 0.15, 0.25, 0.4, 0.6,
];

#[derive(Clone, Copy, Debug)]
pub(super) struct Curve {
    pub midpoint: f64,
    pub width: f64,
    pub lapse: f64,
}

impl Curve {
    /// Every candidate with a midpoint from `lowest` to `highest`, in log size.
    pub fn grid(lowest: f64, highest: f64) -> Vec<Self> {
        let steps = ((highest - lowest) / MIDPOINT_STEP) as u32;
        let mut curves = Vec::new();
        for step in 0..=steps {
            let midpoint = lowest + f64::from(step) * MIDPOINT_STEP;
            for width in WIDTHS {
                for lapse in LAPSES {
                    curves.push(Self {
                        midpoint,
                        width,
                        lapse,
                    });
                }
            }
        }
        curves
    }

    /// The chance that a string of this size is read.
    pub fn chance(&self, log_size: f64) -> f64 {
        (1.0 - self.lapse) / (1.0 + ((self.midpoint - log_size) / self.width).exp())
    }

    /// In log size; infinite if lapses alone keep the curve under the criterion.
    pub fn threshold(&self) -> f64 {
        let headroom = 1.0 - self.lapse - AIM;
        if headroom > 0.0 {
            self.midpoint + self.width * (AIM / headroom).ln()
        } else {
            f64::INFINITY
        }
    }

    /// Breaks ties towards a usual steepness. It is worth about one observation, and no interval
    /// uses it.
    pub fn log_prior(&self) -> f64 {
        -0.5 * ((self.width / 0.1).ln() / 0.8).powi(2)
    }
}
