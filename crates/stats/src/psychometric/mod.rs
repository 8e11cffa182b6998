//! The smallest size read 90% of the time, from a logistic curve in log size with a lapse rate.

mod by_call;
mod counts;
mod curve;
mod fit;

pub use by_call::held_to_calls;
pub use fit::{Threshold, ThresholdFit};
