//! One endpoint's level in an arm, and its difference between two, from amounts grouped by task.

mod figures;
mod level;
mod paired;
#[cfg(test)]
mod tests;

pub use self::figures::Contrast;
pub use self::level::Level;
pub use self::paired::{BothArms, PairedAmounts};
