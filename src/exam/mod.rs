//! `exam`: an agent takes the exam itself, through its own way of seeing images.

pub mod flags;
pub mod mcp;
mod queue;
