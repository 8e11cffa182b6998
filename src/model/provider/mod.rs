//! Providers' published rules: what each is predicted to do to an image, and what it charges.

mod file;
mod predict;
mod rule;
mod sizes;
#[cfg(test)]
mod tests;

pub use self::file::ProviderRules;
pub use self::predict::FEWEST_IMAGE_TOKENS;
pub use self::predict::Prediction;
pub use self::rule::Rule;
pub use self::sizes::{patches, rough_tokens};
