//! Records in, estimates and findings out. Nothing here does I/O.

pub mod arms;
pub mod baseline;
pub mod calibration;
pub mod check;
pub mod clicks;
pub mod comparison;
pub mod contrast;
pub mod delivery;
mod divergence;
pub mod endpoints;
mod findings;
pub mod flips;
pub mod loops;
pub mod pointing;
pub mod power;
mod provider_rule;
pub mod reading;
pub mod replay;
mod round_trip;
pub mod rules;
mod scoring;
mod setting;
pub mod treatment;
pub mod verdict;
pub mod wording;
