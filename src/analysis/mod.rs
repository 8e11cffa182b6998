//! Records in, estimates and findings out. Nothing here does I/O.

pub mod arms;
pub mod baseline;
pub mod calibration;
pub mod check;
pub mod clicks;
pub mod comparison;
pub mod contrast;
pub mod delivery;
pub mod endpoints;
mod findings;
pub mod flips;
pub mod loops;
pub mod pointing;
mod pointing_fit;
pub mod power;
pub mod reading;
pub mod replay;
pub mod rules;
pub mod treatment;
pub mod verdict;
