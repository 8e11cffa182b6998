//! How often the fitted interval covers the truth, for readers that seldom fail a whole chart.
//! That is the pixel observer's interval. A model's is tested in `coverage`.

use optotype_base::seeded::Draws;
use rayon::prelude::*;

use super::support::SIZES;
use crate::{Tally, ThresholdFit, median};

const EXPERIMENTS: u64 = 200;
/// A reader who stops early reads nothing smaller than this.
const STOPPING_SIZE: f64 = 15.0;

/// A reader whose midpoint moves from chart to chart, who omits strings at random, and who
/// sometimes stops early.
#[derive(Clone, Copy, Debug)]
struct Reader {
    midpoint: f64,
    width: f64,
    chart_effect: f64,
    omits: f64,
    stops_early: f64,
}

const USUAL_READERS: [Reader; 3] = [
    Reader {
        midpoint: 8.0,
        width: 0.08,
        chart_effect: 0.1,
        omits: 0.02,
        stops_early: 0.0,
    },
    Reader {
        midpoint: 7.0,
        width: 0.06,
        chart_effect: 0.1,
        omits: 0.01,
        stops_early: 0.02,
    },
    Reader {
        midpoint: 13.0,
        width: 0.08,
        chart_effect: 0.08,
        omits: 0.01,
        stops_early: 0.0,
    },
];

impl Reader {
    /// The chance of reading a string, on a chart that moves the log midpoint by `shift`.
    fn chance(&self, size: f64, shift: f64) -> f64 {
        let odds_against = (self.midpoint * shift.exp() / size).powf(1.0 / self.width);
        (1.0 - self.omits) / (1.0 + odds_against)
    }

    fn read_chart(&self, draws: &mut Draws) -> Vec<Tally> {
        let shift = self.chart_effect * draws.normal();
        let stopped = draws.between(0.0, 1.0) < self.stops_early;
        let mut tallies = Vec::new();
        for size in SIZES {
            let strings = if size == 11.0 { 3 } else { 1 };
            let chance = if stopped && size < STOPPING_SIZE {
                0.0
            } else {
                self.chance(size, shift)
            };
            let read = (0..strings)
                .map(|_| u32::from(draws.between(0.0, 1.0) < chance))
                .sum();
            tallies.push(Tally {
                read,
                missed: strings - read,
            });
        }
        tallies
    }

    /// By numerical integration over the chart effect, with no curve fitted.
    fn true_accuracy(&self, size: f64) -> f64 {
        let mut weighted_chances = 0.0;
        let mut weights = 0.0;
        for step in -40..=40 {
            let z = f64::from(step) / 10.0;
            let weight = (-z * z / 2.0).exp();
            weighted_chances += weight * self.chance(size, z * self.chart_effect);
            weights += weight;
        }
        let reached = if size < STOPPING_SIZE {
            1.0 - self.stops_early
        } else {
            1.0
        };
        reached * weighted_chances / weights
    }

    fn true_threshold(&self) -> f64 {
        (600..2600)
            .map(|step| f64::from(step) / 100.0)
            .find(|&size| self.true_accuracy(size) >= 0.9)
            .unwrap()
    }

    /// The interval from one experiment. An open end is put far off the ladder.
    fn interval(&self, charts: usize, seed: u64) -> [f64; 2] {
        let mut draws = Draws::new(seed, "simulation");
        let results: Vec<_> = (0..charts).map(|_| self.read_chart(&mut draws)).collect();
        let fit = ThresholdFit::new(&SIZES, &results).unwrap();
        let [low, high] = fit.threshold().interval;
        [low.unwrap_or(1e-3), high.unwrap_or(1e3)]
    }
}

struct Simulation {
    /// The share of the intervals that cover the truth.
    coverage: f64,
    /// The ratio of each interval's ends.
    spans: Vec<f64>,
}

fn simulate(reader: Reader, charts: usize) -> Simulation {
    let truth = reader.true_threshold();
    let intervals: Vec<[f64; 2]> = (0..EXPERIMENTS)
        .into_par_iter()
        .map(|seed| reader.interval(charts, seed))
        .collect();
    let covered = intervals
        .iter()
        .filter(|&&[low, high]| (low..=high).contains(&truth))
        .count();
    let spans: Vec<f64> = intervals.iter().map(|[low, high]| high / low).collect();
    let median_span = median(&spans).unwrap();
    println!(
        "{reader:?}, {charts} charts: truth {truth}, covered {covered}/{EXPERIMENTS}, \
         median span {median_span:.2}"
    );
    Simulation {
        coverage: covered as f64 / EXPERIMENTS as f64,
        spans,
    }
}

#[test]
fn intervals_cover_the_truth_and_narrow_with_twenty_charts() {
    let mut spans = Vec::new();
    for reader in USUAL_READERS {
        let three_charts = simulate(reader, 3);
        assert!(three_charts.coverage >= 0.9);
        let twenty_charts = simulate(reader, 20);
        assert!(twenty_charts.coverage >= 0.9);
        spans.extend(twenty_charts.spans);
    }
    let median_span = median(&spans).unwrap();
    println!("median span at 20 charts: {median_span:.2}");
    assert!(median_span <= 1.4);
}
