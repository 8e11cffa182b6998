//! Hosted models: one transport, and a build and parse pair for each API.

mod anthropic;
mod client;
mod endpoint;
mod failure;
mod fields;
mod gemini;
mod http;
mod openai;
#[cfg(test)]
mod tests;

pub use client::Hosted;
