//! When a plan with `stop_early` leaves the rest of its primary stratum unrun.

mod forecast;
mod rule;
#[cfg(test)]
mod simulation;
mod stop;

pub use self::forecast::Forecast;
pub use self::rule::StopRule;
pub use self::stop::{Stop, trials_in_order};
