//! Simulated readers whose true accuracy at every edge and size is known. None is a model.

use std::f64::consts::SQRT_2;

use optotype_base::seeded::Draws;
use statrs::function::erf::erf;

use super::support::SIZES;
use crate::Tally;
use crate::search::{Call, Skill};

/// The edges that a search tries on the default screen.
pub const EDGES: [f64; 12] = [
    256.0, 384.0, 512.0, 640.0, 768.0, 896.0, 1024.0, 1280.0, 1536.0, 1920.0, 2560.0, 2868.0,
];
/// The places of 512, 1024 and 1536 among them.
pub const DEFAULT_SWEEP: [usize; 3] = [2, 6, 8];
/// The place of the needed size in [`SIZES`].
pub const NEED_ROW: usize = 4;
pub const TARGET_PT: f64 = 44.0;
const MARKERS: u32 = 18;
const SCREEN_PT: f64 = 956.0;
pub const NEED_PT: f64 = 11.0;

/// Widths and spreads are in log size.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub name: &'static str,
    /// The range of the size at which half is read.
    midpoints_px: [f64; 2],
    width: f64,
    spread_by_chart: f64,
    /// How far each edge is off the curve that the edges share.
    spread_by_edge: f64,
    lapses: f64,
    blank_calls: f64,
    /// Calls in which nothing under 15 pt is read.
    early_stops: f64,
    /// It reads all of a chart or none, as a model does that calls an image too blurred.
    gives_up: bool,
    /// The range of its points' standard deviation on each axis.
    scatters_px: [f64; 2],
    wild_points: f64,
}

pub const CLEAN: Kind = Kind {
    name: "clean",
    midpoints_px: [5.0, 11.0],
    width: 0.08,
    spread_by_chart: 0.05,
    spread_by_edge: 0.0,
    lapses: 0.01,
    blank_calls: 0.0,
    early_stops: 0.0,
    gives_up: false,
    scatters_px: [0.3, 2.0],
    wild_points: 0.01,
};
pub const SHARP: Kind = Kind {
    name: "sharp",
    midpoints_px: [3.0, 3.6],
    ..CLEAN
};
pub const NOISY: Kind = Kind {
    name: "noisy",
    width: 0.1,
    spread_by_chart: 0.08,
    spread_by_edge: 0.11,
    lapses: 0.04,
    ..CLEAN
};
pub const KINDS: [Kind; 7] = [
    SHARP,
    CLEAN,
    NOISY,
    Kind {
        name: "blank",
        lapses: 0.0,
        blank_calls: 0.15,
        ..CLEAN
    },
    Kind {
        name: "plateau",
        lapses: 0.2,
        ..CLEAN
    },
    Kind {
        name: "stops early",
        lapses: 0.0,
        early_stops: 0.15,
        ..CLEAN
    },
    Kind {
        name: "clumsy",
        scatters_px: [6.0, 14.0],
        ..SHARP
    },
];
/// Readers that test the search's assumptions.
pub const AWKWARD_KINDS: [Kind; 6] = [
    Kind {
        name: "gentle slope",
        width: 0.2,
        ..CLEAN
    },
    Kind {
        name: "gives up",
        gives_up: true,
        ..CLEAN
    },
    Kind {
        name: "just above the aim",
        lapses: 0.08,
        ..CLEAN
    },
    Kind {
        name: "sharp, on a plateau",
        lapses: 0.25,
        ..SHARP
    },
    Kind {
        name: "sharp, seldom blank",
        blank_calls: 0.03,
        ..SHARP
    },
    Kind {
        name: "wild pointer",
        wild_points: 0.25,
        ..SHARP
    },
];

pub fn delivered_px(pt: f64, edge: usize) -> f64 {
    pt * EDGES[edge] / SCREEN_PT
}

pub struct Reader {
    kind: Kind,
    /// At each edge, in log pixels.
    midpoints: [f64; EDGES.len()],
    scatter_px: f64,
    draws: Draws,
}

impl Reader {
    pub fn new(kind: Kind, seed: u64, purpose: &str) -> Self {
        let mut draws = Draws::new(seed, &format!("{purpose}, {}", kind.name));
        let [least, most] = kind.midpoints_px;
        let midpoint = draws.between(least, most).ln();
        let midpoints = EDGES.map(|_| midpoint + kind.spread_by_edge * draws.normal());
        let [least, most] = kind.scatters_px;
        Self {
            kind,
            midpoints,
            scatter_px: draws.between(least, most),
            draws,
        }
    }

    /// Within a call that does not fail whole, on a chart that is `z` deviations harder than most.
    fn chance(&self, pt: f64, edge: usize, z: f64) -> f64 {
        let midpoint = self.midpoints[edge] + z * self.kind.spread_by_chart;
        let odds_against = ((midpoint - delivered_px(pt, edge).ln()) / self.kind.width).exp();
        (1.0 - self.kind.lapses) / (1.0 + odds_against)
    }

    fn failing_calls(&self, pt: f64) -> f64 {
        let early_stops = if pt < 15.0 {
            self.kind.early_stops
        } else {
            0.0
        };
        self.kind.blank_calls + early_stops
    }

    /// By numerical integration over the charts, with nothing fitted.
    pub fn accuracy(&self, pt: f64, edge: usize) -> f64 {
        let mut weighted = 0.0;
        let mut weights = 0.0;
        for step in -16..=16 {
            let z = f64::from(step) / 4.0;
            let weight = (-z * z / 2.0).exp();
            weighted += weight * self.chance(pt, edge, z);
            weights += weight;
        }
        (1.0 - self.failing_calls(pt)) * weighted / weights
    }

    /// The smallest size that is read 90% of the time; infinite if there is none.
    pub fn threshold(&self, edge: usize) -> f64 {
        let mut sizes = (40..1200).map(|step| f64::from(step) / 20.0);
        sizes
            .find(|&pt| self.accuracy(pt, edge) >= 0.9)
            .unwrap_or(f64::INFINITY)
    }

    /// One call, about a chart with this many strings of each size.
    fn read(&mut self, rows: &[(f64, u32)], edge: usize) -> Vec<Tally> {
        let z = self.draws.normal();
        let luck = self.draws.between(0.0, 1.0);
        let mut tallies = Vec::new();
        for &(pt, strings) in rows {
            let has_failed = luck < self.failing_calls(pt);
            let mut chance = self.chance(pt, edge, z) * f64::from(!has_failed);
            if self.kind.gives_up {
                chance = f64::from(luck < chance);
            }
            let read = (0..strings)
                .map(|_| u32::from(self.draws.between(0.0, 1.0) < chance))
                .sum();
            tallies.push(Tally {
                read,
                missed: strings - read,
            });
        }
        tallies
    }

    /// The default ladder, in the order of [`SIZES`].
    pub fn read_ladder(&mut self, edge: usize) -> Vec<Tally> {
        self.read(
            &SIZES.map(|pt| (pt, if pt == NEED_PT { 3 } else { 1 })),
            edge,
        )
    }

    pub fn answer(&mut self, call: Call) -> Tally {
        if call.skill == Skill::Reading {
            return self.read(&[(NEED_PT, 9)], call.candidate)[0];
        }
        let chance = self.truth(call);
        let hits = (0..MARKERS).filter(|_| self.draws.between(0.0, 1.0) < chance);
        let read = hits.count() as u32;
        Tally {
            read,
            missed: MARKERS - read,
        }
    }

    /// The share of the needed strings that it reads, or of the targets that it hits.
    pub fn truth(&self, call: Call) -> f64 {
        if call.skill == Skill::Reading {
            return self.accuracy(NEED_PT, call.candidate);
        }
        let half_target = delivered_px(TARGET_PT, call.candidate) / 2.0;
        let on_one_axis = erf(half_target / (self.scatter_px * SQRT_2));
        (1.0 - self.kind.wild_points) * on_one_axis.powi(2)
    }
}
