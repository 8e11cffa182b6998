//! Exact tests, intervals and power.
//!
//! Intervals are two-sided and 95% unless a function takes a level.

pub mod betting;
mod distributions;
mod estimate;
mod line;
mod p_value;
mod paired;
mod power;
mod psychometric;
mod rate;
pub mod repeats;
mod resampling;
pub mod search;
mod sequential;
mod summary;
pub mod sweep;
mod tally;

pub use distributions::t_critical;
pub use estimate::Estimate;
pub use line::Line;
pub use p_value::{holm, is_significant, stated_p, written_p};
pub use paired::{PairCounts, clustered_difference, sign_flip_p};
pub use power::{equivalence_power, mcnemar_power, pairs_for_power};
pub use psychometric::{Threshold, ThresholdFit, held_to_calls};
pub use rate::Rate;
pub use resampling::{
    FEWEST_TO_RESAMPLE, MOST_TO_RESAMPLE, Total, estimate_from_totals, estimate_mean,
    jackknife_error, jackknife_mean,
};
pub use sequential::{SequentialTest, Side};
pub use summary::{mean, median, quantile, quantile_interval};
pub use tally::{Tally, total};

#[cfg(test)]
mod tests;
