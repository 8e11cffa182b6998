//! Results as terminal text and as one self-contained HTML page. Nothing here calls a model.

pub mod bench;
pub mod charts;
pub mod comparison;
pub mod presets;
pub mod rescored;
pub mod shrink;
