//! The binary, run as users run it. Hosted models here are scripts behind a loopback server.

mod agent;
mod calibrate;
mod charts;
mod experiment;
mod hosted;
mod mock;
mod stored;
mod support;
