//! The binary, run as users run it. Hosted models here are scripts behind a loopback server.

// Helpers.
mod environment;
mod mock;
mod scripted;
mod support;
mod tools;
mod wire;

// Tests.
mod agent;
mod calibrate;
mod charts;
mod check;
mod ci_files;
mod commands;
mod compare;
mod crashes;
mod devices;
mod experiment;
mod gates;
mod hosted;
mod keys_and_caps;
mod listen;
mod loops;
mod orientation_and_alpha;
mod phoneshell;
mod policies;
mod promises;
mod registration;
mod released_api;
mod secrets;
mod shrink;
mod statistics;
mod stored;
mod task_checks;
mod transport;
