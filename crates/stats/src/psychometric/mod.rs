//! The smallest size read 90% of the time, from a logistic curve in log size with a lapse rate.

mod counts;
mod curve;
mod fit;

pub use counts::Tally;
pub use fit::{Threshold, ThresholdFit};
