//! What is stored: plans, arms and rows. It imports nothing above it but the editions.

pub mod foreign;
