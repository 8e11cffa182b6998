//! Providers' published rules: what each is predicted to do to an image, and what it charges.

mod file;
mod predict;
mod rule;
mod sizes;
#[cfg(test)]
mod tests;

pub use file::ProviderRules;
pub use predict::Prediction;
pub use rule::Rule;
pub use sizes::{patches, rough_tokens};
