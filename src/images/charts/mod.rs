//! `render` and `inspect`: one chart to a file, and back.

pub mod inspect_flags;
pub mod render_flags;
mod report;
pub mod workflow;
