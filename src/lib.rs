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

#![warn(missing_docs)]
// These macros panic when their stream is closed or full.
#![deny(clippy::print_stdout, clippy::print_stderr, clippy::dbg_macro)]

mod agent;
mod api;
#[cfg(feature = "python-binding")]
pub mod binding;
mod calibrate;
mod chart;
mod check;
mod cli;
mod compare;
mod device;
mod editions;
mod exam;
mod experiment;
mod findings;
mod images;
mod listen;
mod model;
mod options;
mod program;
mod render;
mod reply;
mod secrets;
#[cfg(test)]
mod simulation;
mod stack;
mod store;
mod threads;

pub use crate::chart::{Chart, Spec, inspect};
pub use crate::cli::run_command_line;
pub use optotype_base::error::Error;
pub use optotype_base::finding::{Finding, Severity, Stage};
pub use optotype_base::geom::{Captured, Delivered, OnScreen, Point, Size, Transform};
pub use optotype_chart::observer::{ChartCode, Inspection, LineReading};
pub use optotype_chart::screen::Screen;
pub use optotype_chart::target::{Line, Marker};
pub use optotype_image::{
    Chroma, Filter, Fit, Format, ImageInfo, ImagePath, PassOrder, PixelOrder, Pixels, Shrinker,
    Shrunk, StageTimes,
};

/// A real stack's path, by the name that `optotype presets` lists.
///
/// ```
/// let mut path = optotype::path_preset("pillow-thumbnail")?;
/// path.max_edge = Some(512);
/// assert_eq!(path.output_size([1320, 2868].into()).to_string(), "236x512");
/// # Ok::<(), optotype::Error>(())
/// ```
pub fn path_preset(name: &str) -> Result<ImagePath, Error> {
    use optotype_image::PathInternals;

    let path = editions::Edition::newest().path_preset(name)?;
    Ok(path.like_its_stack())
}
