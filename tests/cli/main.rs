//! The binary, run as users run it. Hosted models here are scripts behind a loopback server.

// Helpers.
mod environment;
mod listening;
mod mock;
mod scripted;
#[path = "../../src/simulation.rs"]
mod simulation;
mod support;
mod tools;
mod wire;

// Tests.
mod agent;
mod api;
mod calibrate;
mod check;
mod compare;
mod exam;
mod experiment;
mod findings;
mod frames;
mod images;
mod listen;
mod manual;
mod promises;
