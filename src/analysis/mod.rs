//! Records in, estimates and findings out. Nothing here does I/O.

pub mod arms;
pub mod calibration;
pub mod check;
pub mod comparison;
pub mod confirmatory;
pub mod contrast;
mod divergence;
mod findings;
pub mod flips;
pub mod hits;
pub mod landings;
pub mod own_agents;
pub mod pending;
pub mod pointing;
pub mod power;
mod provider_rule;
#[cfg(test)]
mod published_charts;
pub mod recommendation;
mod row_audit;
pub mod rules;
pub mod search;
mod setting;
pub mod steps;
pub mod treatment;
pub mod verdict;
pub mod wording;
