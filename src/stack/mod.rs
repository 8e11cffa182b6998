//! A stack under examination: how it delivers an image, what can be read there, and where its clicks land.

pub mod actions;
pub mod camera;
pub mod clicks;
pub mod delivery;
pub mod frames;
pub mod image_faults;
pub mod marks;
pub mod payload;
pub mod pointing;
pub mod pointing_fit;
pub mod reading;
pub mod received;
pub mod report;
pub mod report_flag;
pub mod scoring;
#[cfg(test)]
pub mod simulated_file;
pub mod through;
