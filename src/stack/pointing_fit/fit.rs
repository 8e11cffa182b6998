//! Fits a gain and an offset per axis to a model's points, ignoring up to two fifths that are wild.

use optotype_base::geom::Size;
use optotype_base::seeded::Draws;
use optotype_stats::{Line, jackknife_error, quantile, t_critical};

use super::sample::Sample;
use crate::stack::pointing::Order;

pub const FEWEST_POINTS: usize = 10;
const TRUSTED_SHARE: f64 = 0.6;
/// Random pairs of points that are tried as a first guess.
const STARTS: usize = 300;
const REFINEMENTS: usize = 3;
/// A point is wild if it misses by more than this many typical misses.
const WILD_MULTIPLE: f64 = 3.0;
/// This keeps replies that are exact but for rounding.
const LEAST_WILD_MISS_PX: f64 = 1.5;
/// A model whose better points still miss by this share of the diagonal, after any correction, is
/// not pointing.
const WORST_MISS: f64 = 0.05;

/// Sent pixels = reply x `gain` + `offset`, on one axis.
#[derive(Clone, Copy, Debug)]
pub struct AxisFit {
    pub gain: f64,
    pub offset: f64,
    pub gain_error: f64,
    pub offset_error: f64,
}

impl AxisFit {
    /// `without_each_chart` holds the same line, fitted with one chart left out at a time.
    fn of(line: Line, without_each_chart: &[Line]) -> Self {
        // One image's points may share an error, so the spread between charts counts when it is
        // the larger.
        let between_charts = |term: fn(&Line) -> f64| {
            let terms: Vec<f64> = without_each_chart.iter().map(term).collect();
            jackknife_error(&terms)
        };
        let gain_error = line.slope_error() / line.slope.powi(2);
        let offset_error = line.intercept_error() / line.slope.abs();
        Self {
            gain: 1.0 / line.slope,
            offset: -line.intercept / line.slope,
            gain_error: gain_error.max(between_charts(|line| 1.0 / line.slope)),
            offset_error: offset_error.max(between_charts(|line| line.intercept / line.slope)),
        }
    }
}

pub struct Fit {
    pub order: Order,
    pub axes: [AxisFit; 2],
    pub inliers: Vec<Sample>,
    /// The miss that the trusted share of points stay within, in sent pixels.
    typical_miss: f64,
}

impl Fit {
    /// `None` if the replies do not follow the markers in either axis order.
    pub fn of(samples: &[Sample], sent: Size) -> Option<Self> {
        if samples.len() < FEWEST_POINTS {
            return None;
        }
        let [width, height] = sent.sides();
        [Order::Xy, Order::Yx]
            .into_iter()
            .filter_map(|order| Self::in_order(samples, order))
            .filter(|fit| fit.typical_miss < WORST_MISS * width.hypot(height))
            .min_by(|a, b| a.typical_miss.total_cmp(&b.typical_miss))
    }

    fn in_order(samples: &[Sample], order: Order) -> Option<Self> {
        let mut best = first_guess(samples, order)?;
        let mut inliers = Vec::new();
        for _ in 0..REFINEMENTS {
            inliers = best.inliers(samples);
            best = Regression::of(inliers.iter(), order)?;
        }
        let partial_fits = without_each_chart(&inliers, order);
        let axes = [0, 1].map(|axis| {
            let partial_lines: Vec<Line> = partial_fits.iter().map(|fit| fit.lines[axis]).collect();
            AxisFit::of(best.lines[axis], &partial_lines)
        });
        Some(Self {
            order,
            axes,
            inliers,
            typical_miss: best.typical_miss(samples),
        })
    }

    /// The multiple of a standard error that leaves `alpha` outside.
    pub fn critical_value(&self, alpha: f64) -> f64 {
        t_critical(alpha, self.inliers.len() - 2)
    }
}

/// The reply regressed on the truth, axis by axis. The noise is in the reply, so the other way
/// round would shrink the gain.
struct Regression {
    order: Order,
    lines: [Line; 2],
}

impl Regression {
    /// `None` unless the reply moves with the truth on both axes.
    fn of<'a>(samples: impl Iterator<Item = &'a Sample> + Clone, order: Order) -> Option<Self> {
        let line = |axis: usize| {
            let truth_and_reply = samples
                .clone()
                .map(|sample| (sample.truth_xy()[axis], sample.said_xy(order)[axis]));
            Line::through(truth_and_reply).filter(|line| line.slope.abs() > 1e-9)
        };
        let lines = [line(0)?, line(1)?];
        Some(Self { order, lines })
    }

    /// From the corrected reply to the marker, in sent pixels.
    fn miss(&self, sample: &Sample) -> f64 {
        let [across, down] = &self.lines;
        let [x, y] = sample.said_xy(self.order);
        let miss_across = (x - across.intercept) / across.slope - sample.truth.x;
        let miss_down = (y - down.intercept) / down.slope - sample.truth.y;
        miss_across.hypot(miss_down)
    }

    fn typical_miss(&self, samples: &[Sample]) -> f64 {
        let misses: Vec<f64> = samples.iter().map(|sample| self.miss(sample)).collect();
        quantile(&misses, TRUSTED_SHARE).unwrap_or(f64::INFINITY)
    }

    fn inliers(&self, samples: &[Sample]) -> Vec<Sample> {
        let limit = (WILD_MULTIPLE * self.typical_miss(samples)).max(LEAST_WILD_MISS_PX);
        samples
            .iter()
            .filter(|sample| self.miss(sample) <= limit)
            .copied()
            .collect()
    }
}

/// The best of the lines through random pairs of points.
fn first_guess(samples: &[Sample], order: Order) -> Option<Regression> {
    let mut draws = Draws::new(0, "pointing");
    let mut guesses = Vec::new();
    for _ in 0..STARTS {
        let first = &samples[draws.below(samples.len())];
        let second = &samples[draws.below(samples.len())];
        if let Some(guess) = Regression::of([first, second].into_iter(), order) {
            guesses.push((guess.typical_miss(samples), guess));
        }
    }
    let (_, best) = guesses
        .into_iter()
        .min_by(|(a, _), (b, _)| a.total_cmp(b))?;
    Some(best)
}

fn without_each_chart(samples: &[Sample], order: Order) -> Vec<Regression> {
    let mut charts: Vec<usize> = samples.iter().map(|sample| sample.chart).collect();
    charts.dedup();
    charts
        .into_iter()
        .filter_map(|left_out| {
            let others = samples.iter().filter(|sample| sample.chart != left_out);
            Regression::of(others, order)
        })
        .collect()
}
