//! What a user may choose, in groups that several workflows share.
//!
//! A choice that was not made is `None` or empty here. It is filled in only once the run's edition
//! is known, since a run that resumes keeps the defaults that it began with.

mod chart;
mod cost;
mod device;
mod model;
mod path;

pub use chart::ChartChoice;
pub use cost::CostOptions;
pub use device::DeviceChoice;
pub use model::{ModelChoice, check_transport};
pub use path::{PathChoice, only_setting};
