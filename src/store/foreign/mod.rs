//! Pass and fail results from other harnesses, as JSON Lines, a JSON array or CSV.

mod results;
mod rows;

pub use results::read;
