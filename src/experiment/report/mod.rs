//! What the `experiment` commands print, and a run's report.html.

mod arms_chart;
pub mod dry_run;
mod flips;
pub mod plan;
mod spending;
mod subject;
pub mod verdict;
