//! A model's text, turned into strings, points and actions.

pub mod points;
pub mod short_answers;
pub mod strings;
mod thinking;

pub use self::thinking::without_thinking;
