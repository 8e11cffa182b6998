//! The agent's tools: how they are offered, and the actions that calls to them become.

pub mod action;
mod offer;
pub mod offered;
mod plain_text;
#[cfg(test)]
mod tests;
mod validate;

pub use self::offer::{grammar, schema, usage};
pub use self::plain_text::call_in_text;
pub use self::validate::action_of_call;
