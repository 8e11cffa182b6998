//! `render` and `inspect`: one chart to a file, and back.

pub mod inspect;
pub mod render;
pub mod workflow;
