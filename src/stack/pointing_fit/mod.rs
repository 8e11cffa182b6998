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

pub use self::correction::Pointing;
pub use self::fit::FEWEST_POINTS;
pub use self::misses::{Misses, TARGET_PT};
pub use self::mixed::{MixedUnits, explains_misses};
pub use self::sample::PointsGiven;
