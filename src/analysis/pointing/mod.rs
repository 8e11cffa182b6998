//! Coordinate error: the convention a model answers in, and the correction that turns its reply
//! into a tap.

mod correction;
mod fit;
mod formula;
mod misses;
mod mixed;
mod sample;
#[cfg(test)]
mod tests;

pub use correction::Pointing;
pub use fit::FEWEST_POINTS;
pub use misses::Misses;
pub use mixed::{MixedUnits, explains_misses};
pub use sample::{PointsGiven, text_and_arguments};
