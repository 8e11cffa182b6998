//! The binary, run as users run it. Hosted models here are scripts behind a loopback server.

mod agent;
mod calibrate;
mod charts;
mod check;
mod devices;
mod experiment;
mod hosted;
mod listen;
mod mock;
mod shrink;
mod stored;
mod support;
mod tools;
