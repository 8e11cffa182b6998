//! A request or a tool's result as a whole: what it holds besides the picture, and what that costs.

pub mod copies;
pub mod files;
pub mod limits;
#[cfg(test)]
pub mod made_up;
pub mod stray;
#[cfg(test)]
mod tests;
