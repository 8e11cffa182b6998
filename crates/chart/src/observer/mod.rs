//! The pixel observer: what an image alone says about the chart in it.
//! It is a reference, not a model.

mod code;
mod disc;
mod findings;
mod ink;
mod inspection;
mod ladder;
mod levels;
mod markers;
mod outline;
#[cfg(test)]
mod tests;

pub use self::findings::{geometry, no_chart};
pub use self::inspection::{ChartCode, Inspection, LineReading, inspect};
