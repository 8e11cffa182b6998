//! What the Python package needs, beyond the public API. None of it is promised.

use std::ffi::OsString;

use optotype_base::error::Result;
use optotype_image::{ImagePath, encode_png};

use crate::images::charts::workflow::{RenderedChart, chart_to_render};
pub use crate::options::{ChartChoice, PathChoice};

/// Runs a command line, whose first word is the program, and gives its exit status.
pub fn run_command(words: Vec<OsString>) -> u8 {
    crate::cli::run_words(&words)
}

/// The path that `shrink` would take with these flags.
pub fn path_to_shrink(choice: &PathChoice) -> Result<ImagePath> {
    choice.for_shrinking()
}

/// The PNG that `render` would write, and the JSON that it would print.
pub fn render(choice: &ChartChoice) -> Result<(Vec<u8>, String)> {
    let chart = chart_to_render(choice)?;
    let json = serde_json::json!(RenderedChart::of(&chart, Default::default()));
    Ok((encode_png(&chart.pixels()).bytes.to_vec(), json.to_string()))
}
