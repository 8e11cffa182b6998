//! An eye exam for screenshot-driven agents.
//!
//! The library draws charts, pushes them through a resize path and measures what comes out, so that a project can
//! test its own screenshot code. Models, agents and experiments are driven from the command line.
//!
//! ```
//! use optotype::{Chart, ImagePath, Spec, inspect};
//!
//! let chart = Chart::new(&Spec::load("digits")?, "iphone-17-pro-max".parse()?, 7, 11.0)?;
//! let mut path = ImagePath::default();
//! path.max_edge = Some(512);
//! let sent = path.shrink(&chart.png())?;
//!
//! let seen = inspect(sent.bytes(), None)?;
//! assert_eq!(seen.image.size.to_string(), "235x512");
//! assert_eq!(seen.chart.map(|chart| chart.seed), Some(7));
//! assert!(seen.findings.is_empty());
//! # Ok::<(), optotype::Error>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod agent;
mod analysis;
mod cli;
mod device;
mod error;
mod files;
mod finding;
mod geom;
mod imaging;
mod json;
mod keyword;
mod listen;
mod model;
mod observer;
mod plan;
mod record;
mod reply;
mod report;
mod run;
mod screen;
mod seeded;
mod stats;
mod target;
mod task;

pub use cli::run_command_line;
pub use error::Error;
pub use finding::{Finding, Severity, Stage};
pub use geom::{Captured, Delivered, OnScreen, Point, Size, Transform};
pub use imaging::{Chroma, Filter, Format, ImageInfo, ImagePath, Shrinker, Shrunk, StageTimes};
pub use observer::{ChartCode, Inspection, LineReading, inspect};
pub use screen::Screen;
pub use target::{Chart, Line, Marker, Spec};

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded_cases() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
