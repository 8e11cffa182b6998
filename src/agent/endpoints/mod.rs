//! What one trial contributes to each endpoint, and the stage that its failure can be put to.

mod failure;
pub mod measure;

pub use self::failure::{FailedAt, failed_at, misleading_step};
pub use self::measure::{Endpoint, Measured, Repeats, measure};
