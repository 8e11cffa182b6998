//! The workflows. Each is one function from options to a typed result, which `report` prints.

pub mod bench;
pub mod charts;
pub mod compare;
pub mod presets;
pub mod rescore;
pub mod shrink;
