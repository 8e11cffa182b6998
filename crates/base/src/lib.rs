//! What all of optotype's crates share.
//!
//! Only the `optotype` crate's own exports are a stable interface.

pub mod console;
pub mod error;
pub mod files;
pub mod finding;
pub mod format;
pub mod geom;
pub mod grammar;
pub mod json;
mod keyword;
pub mod named_file;
pub mod outputs;
mod pattern;
pub mod seeded;
pub mod shell;
mod toml_text;
