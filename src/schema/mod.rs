//! What is stored: plans, arms and rows. It imports nothing above it but the editions.

pub mod action;
pub mod arm;
pub mod calibration;
pub mod census;
mod command_arm;
pub mod condition;
pub mod episodes;
pub mod evidence;
pub mod foreign;
pub mod item;
pub mod noise;
pub mod offer;
pub mod own_agent;
pub mod plan;
mod plan_advice;
pub mod policy;
pub mod registration;
pub mod replay;
mod subject;
pub mod task;
pub mod trial;
mod written_path;
pub mod written_plan;
