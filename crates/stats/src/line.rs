//! A least-squares line.

use crate::summary::mean;

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub slope: f64,
    pub intercept: f64,
    count: f64,
    mean_x: f64,
    spread_x: f64,
    squared_error: f64,
}

impl Line {
    /// `None` unless x varies.
    pub fn through(points: impl IntoIterator<Item = (f64, f64)>) -> Option<Self> {
        let points: Vec<(f64, f64)> = points.into_iter().collect();
        let mean_x = mean(points.iter().map(|&(x, _)| x))?;
        let mean_y = mean(points.iter().map(|&(_, y)| y))?;
        let spread_x: f64 = points.iter().map(|(x, _)| (x - mean_x).powi(2)).sum();
        let joint_spread: f64 = points
            .iter()
            .map(|(x, y)| (x - mean_x) * (y - mean_y))
            .sum();
        let slope = joint_spread / spread_x;
        let intercept = mean_y - slope * mean_x;
        let squared_error = points
            .iter()
            .map(|(x, y)| (y - slope * x - intercept).powi(2))
            .sum();
        (spread_x > 1e-12).then_some(Self {
            slope,
            intercept,
            count: points.len() as f64,
            mean_x,
            spread_x,
            squared_error,
        })
    }

    /// The standard deviation of the points about the line.
    fn scatter(&self) -> f64 {
        (self.squared_error / (self.count - 2.0).max(1.0)).sqrt()
    }

    pub fn slope_error(&self) -> f64 {
        self.scatter() / self.spread_x.sqrt()
    }

    pub fn intercept_error(&self) -> f64 {
        self.scatter() * (1.0 / self.count + self.mean_x.powi(2) / self.spread_x).sqrt()
    }
}
