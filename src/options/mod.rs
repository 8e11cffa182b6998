//! What a user may choose, in groups that several workflows share.
//!
//! A choice that was not made is `None` or empty here. It is filled in only once the run's edition
//! is known, since a run that resumes keeps the defaults that it began with.

// The Python binding exposes two of these, and promises nothing of them.
#![allow(missing_docs)]

mod chart;
mod cost;
pub mod device_flags;
pub mod flags;
mod model;
mod path;
pub mod wildcards;

pub use self::chart::ChartChoice;
pub use self::cost::CostOptions;
pub use self::model::{ModelChoice, check_transport};
pub use self::path::{PathChoice, only_setting};
