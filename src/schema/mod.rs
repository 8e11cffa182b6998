//! What is stored: plans, arms and rows. It imports nothing above it but the editions.

mod command_arm;
pub mod condition;
pub mod foreign;
pub mod plan;
mod plan_advice;
pub mod registration;
mod subject;
mod written_path;
pub mod written_plan;
