//! Records in, estimates and findings out. Nothing here does I/O.

pub mod arms;
pub mod comparison;
pub mod confirmatory;
pub mod contrast;
mod divergence;
pub mod flips;
pub mod own_agents;
pub mod power;
mod row_audit;
pub mod rules;
pub mod treatment;
pub mod verdict;
pub mod wording;
