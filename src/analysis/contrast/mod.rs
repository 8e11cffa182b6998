//! One endpoint's level in an arm, and its difference between two, from amounts grouped by task.

mod figures;
mod level;
mod paired;
#[cfg(test)]
mod tests;

pub use figures::Contrast;
pub use level::Level;
pub use paired::{BothArms, PairedAmounts};
