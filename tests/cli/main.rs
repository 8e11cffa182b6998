//! The binary, run as users run it. Hosted models here are scripts behind a loopback server.

mod agent;
mod calibrate;
mod charts;
mod check;
mod devices;
mod experiment;
mod hosted;
mod listen;
mod loops;
mod mock;
mod policies;
mod shrink;
mod stored;
mod support;
mod tools;
