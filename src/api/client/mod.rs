//! Hosted models: one transport, and a build and parse pair for each API.

mod anthropic;
mod chat;
mod client;
mod dialect;
mod endpoint;
mod failure;
mod fields;
mod gemini;
mod home;
mod http;
mod keys;
mod responses;
#[cfg(test)]
mod tests;

pub use self::client::Hosted;

/// Reads the counts of tokens in each API's reply.
pub mod reported_usage {
    pub use super::anthropic::usage as messages;
    pub use super::chat::usage as chat;
    pub use super::gemini::usage as gemini;
    pub use super::responses::usage as responses;
}
