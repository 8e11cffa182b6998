//! An experiment's rows, turned into estimates, findings and a verdict. Nothing here does I/O.

pub mod arms;
pub mod confirmatory;
pub mod contrast;
mod familiarity;
pub mod flips;
mod obstacles;
pub mod own_agents;
pub mod power;
mod row_audit;
pub mod rules;
pub mod spending;
pub mod stopping;
pub mod treatment;
pub mod verdict;
pub mod wording;
