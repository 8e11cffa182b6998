//! What the `experiment` commands print, and a run's report.html.

mod arms_chart;
pub mod dry_run;
pub mod plan;
pub mod verdict;
