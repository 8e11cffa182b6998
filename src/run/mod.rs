//! The workflows. Each is one function from options to a typed result, which `report` prints.

pub mod agent;
pub mod bench;
pub mod calibrate;
pub mod charts;
pub mod check;
pub mod compare;
pub mod connector;
pub mod episodes;
pub mod experiment;
pub mod loops;
mod own_agent;
pub mod plan;
pub mod presets;
pub mod replay;
pub mod rescore;
mod schedule;
pub mod shrink;
