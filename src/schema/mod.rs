//! What is stored: plans, arms and rows. It imports nothing above it but the editions.

pub mod action;
pub mod arm;
pub mod calibration;
pub mod changes;
pub mod command;
pub mod condition;
pub mod cost;
pub mod delivery;
pub mod device;
pub mod episodes;
pub mod mapping;
pub mod model;
pub mod noise;
pub mod plan;
pub mod pointing;
pub mod policy;
pub mod provider;
pub mod registration;
pub mod replay;
pub mod reply;
pub mod secrets;
pub mod spoiled;
pub mod task;
pub mod time;
pub mod trial;
pub mod written_plan;
