//! `shrink`: pushes a batch of files through one path.

pub mod flags;
mod report;
mod workflow;
