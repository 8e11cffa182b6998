//! Charts with known answers, and the pixel observer that reads them.
//!
//! Only the `optotype` crate's own exports are a stable interface.

pub mod observer;
pub mod screen;
pub mod target;
