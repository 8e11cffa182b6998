//! Records in, estimates and findings out. Nothing here does I/O.

pub mod arms;
pub mod calibration;
pub mod comparison;
mod findings;
pub mod pointing;
mod pointing_fit;
pub mod reading;
pub mod treatment;
pub mod verdict;
