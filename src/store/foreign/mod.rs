//! Pass and fail results from other harnesses, as JSON Lines, a JSON array or CSV.

mod csv_rows;
mod json_rows;
mod results;
mod row;

pub use results::read;
