//! Fits a gain and an offset per axis to a model's points, ignoring up to two fifths that are wild.

use optotype_base::geom::{Delivered, Point, Size};
use optotype_base::seeded::Draws;
use optotype_stats::{Line, jackknife_error, quantile, t_critical};

use crate::schema::pointing::Order;

pub const FEWEST_POINTS: usize = 10;
const TRUSTED_SHARE: f64 = 0.6;
const STARTS: usize = 300;
/// A model whose better points still miss by this share of the diagonal, after any correction, is not pointing.
const WORST_MISS: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub chart: usize,
    pub truth: Point<Delivered>,
    /// As written, in units and an order that are not yet known.
    pub said: [f64; 2],
}

impl Sample {
    pub fn said_xy(&self, order: Order) -> [f64; 2] {
        order.to_xy(self.said)
    }

    fn truth_xy(&self) -> [f64; 2] {
        [self.truth.x, self.truth.y]
    }
}

/// Sent pixels = reply x `gain` + `offset`, on one axis.
#[derive(Clone, Copy, Debug)]
pub struct AxisFit {
    pub gain: f64,
    pub offset: f64,
    pub gain_error: f64,
    pub offset_error: f64,
}

pub struct Fit {
    pub order: Order,
    pub axes: [AxisFit; 2],
    pub inliers: Vec<Sample>,
    /// The miss that the trusted share of points stay within, in sent pixels.
    typical_miss: f64,
}

impl Fit {
    /// The multiple of a standard error that leaves `alpha` outside.
    pub fn reach(&self, alpha: f64) -> f64 {
        t_critical(alpha, self.inliers.len() - 2)
    }
}

/// `None` if the replies do not follow the markers in either axis order.
pub fn fit(samples: &[Sample], sent: Size) -> Option<Fit> {
    let [width, height] = sent.sides();
    let fits = [Order::Xy, Order::Yx]
        .into_iter()
        .filter(|_| samples.len() >= FEWEST_POINTS)
        .filter_map(|order| fit_in_order(samples, order));
    fits.filter(|fit| fit.typical_miss < WORST_MISS * width.hypot(height))
        .min_by(|a, b| a.typical_miss.total_cmp(&b.typical_miss))
}

/// The reply is regressed on the truth, since the noise is in the reply; the other way round would shrink the gain.
fn lines<'a>(samples: impl Iterator<Item = &'a Sample> + Clone, order: Order) -> Option<[Line; 2]> {
    let line = |axis: usize| {
        Line::through(
            samples
                .clone()
                .map(|sample| (sample.truth_xy()[axis], sample.said_xy(order)[axis])),
        )
    };
    Some([line(0)?, line(1)?]).filter(|lines| lines.iter().all(|line| line.slope.abs() > 1e-9))
}

fn fit_in_order(samples: &[Sample], order: Order) -> Option<Fit> {
    let misses = |lines: &[Line; 2]| -> Vec<f64> {
        let miss = |sample: &Sample, axis: usize| {
            (sample.said_xy(order)[axis] - lines[axis].intercept) / lines[axis].slope
                - sample.truth_xy()[axis]
        };
        samples
            .iter()
            .map(|sample| miss(sample, 0).hypot(miss(sample, 1)))
            .collect()
    };
    let typical =
        |lines: &[Line; 2]| quantile(&misses(lines), TRUSTED_SHARE).unwrap_or(f64::INFINITY);

    let mut draws = Draws::new(0, "pointing");
    let starts = (0..STARTS).filter_map(|_| {
        lines(
            [(); 2]
                .map(|()| &samples[draws.below(samples.len())])
                .into_iter(),
            order,
        )
    });
    let mut best = starts
        .map(|lines| (typical(&lines), lines))
        .min_by(|a, b| a.0.total_cmp(&b.0))?
        .1;
    let mut inliers = Vec::new();
    for _ in 0..3 {
        // The floor keeps replies that are exact but for rounding.
        let limit = (3.0 * typical(&best)).max(1.5);
        inliers = samples
            .iter()
            .zip(misses(&best))
            .filter(|&(_, miss)| miss <= limit)
            .map(|(sample, _)| *sample)
            .collect();
        best = lines(inliers.iter(), order)?;
    }

    let mut charts: Vec<usize> = inliers.iter().map(|sample| sample.chart).collect();
    charts.dedup();
    let without: Vec<[Line; 2]> = charts
        .iter()
        .filter_map(|&chart| lines(inliers.iter().filter(|sample| sample.chart != chart), order))
        .collect();
    let axes = [0, 1].map(|axis| {
        let line = best[axis];
        let between_charts = |term: fn(&Line) -> f64| {
            jackknife_error(
                &without
                    .iter()
                    .map(|lines| term(&lines[axis]))
                    .collect::<Vec<_>>(),
            )
        };
        AxisFit {
            gain: 1.0 / line.slope,
            offset: -line.intercept / line.slope,
            // One image's points may share an error, so the spread between charts counts when it is the larger.
            gain_error: (line.slope_error() / line.slope.powi(2))
                .max(between_charts(|line| 1.0 / line.slope)),
            offset_error: (line.intercept_error() / line.slope.abs())
                .max(between_charts(|line| line.intercept / line.slope)),
        }
    });
    Some(Fit {
        order,
        axes,
        inliers,
        typical_miss: typical(&best),
    })
}
