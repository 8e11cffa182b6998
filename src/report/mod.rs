//! Results as terminal text and as one self-contained HTML page. Nothing here calls a model.

mod arms_chart;
pub mod bench;
pub mod charts;
pub mod comparison;
pub mod experiment;
pub mod plan;
pub mod plan_dry_run;
pub mod presets;
pub mod rescored;
pub mod shrink;
