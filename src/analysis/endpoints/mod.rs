//! What one trial contributes to each endpoint, and the stage that its failure can be put to.

mod failure;
mod measure;

pub use failure::{FailedAt, failed_at};
pub use measure::{Measured, Repeats, measure};
