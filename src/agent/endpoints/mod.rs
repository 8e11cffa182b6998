//! What one trial contributes to each endpoint, and the stage that its failure can be put to.

mod endpoint;
mod failure;
pub mod measure;

pub use self::endpoint::Endpoint;
pub use self::failure::{FailedAt, failed_at};
pub use self::measure::{Measured, Repeats, measure};
