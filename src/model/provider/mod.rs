//! Providers' published rules: what each is predicted to do to an image, and what it charges.

mod caching;
mod file;
mod pointing;
mod predict;
mod rule;
mod server;
mod sizes;
#[cfg(test)]
mod tests;

pub use self::caching::Caching;
pub use self::file::ProviderRules;
pub use self::pointing::{Convention, Order, OwnPointing};
pub use self::predict::FEWEST_IMAGE_TOKENS;
pub use self::predict::Prediction;
pub use self::rule::{Resize, Rule};
pub use self::server::Server;
pub use self::sizes::{patches, rough_tokens};
