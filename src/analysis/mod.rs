//! Records in, estimates and findings out. Nothing here does I/O.

pub mod comparison;
mod divergence;
pub mod flips;
