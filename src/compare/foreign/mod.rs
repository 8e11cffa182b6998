//! Pass and fail results from other harnesses: their own logs, or rows of JSON or CSV.

mod csv_rows;
mod harness;
mod json_rows;
mod repeats;
mod results;
mod row;

use std::fs::File;
use std::path::Path;

use optotype_base::error::{AtPath, Result};
use optotype_base::files::{MEGABYTE, read_text};

pub use self::harness::Choice;
use self::harness::Shape;

use super::scoresheet::Scoresheet;

const MOST_TEXT_BYTES: u64 = 256 * MEGABYTE;

/// Tells the format from the contents, whatever the name.
pub fn read(path: &Path, choice: &Choice<'_>) -> Result<Scoresheet> {
    if path.is_dir() {
        return harness::read_folder(path, choice);
    }
    // A harness's log may be far too large to hold. A pipe must be held: it can be read only once.
    if path.is_file()
        && let Some(shape) = Shape::of(File::open(path).at(path)?)
    {
        return harness::read_file(shape, path, choice);
    }
    let text = read_text(path, MOST_TEXT_BYTES)?;
    read_held(&text, choice).at(path)
}

fn read_held(text: &str, choice: &Choice<'_>) -> Result<Scoresheet> {
    if let Some(shape) = Shape::of(text.as_bytes()) {
        return harness::read_stream(shape, std::io::Cursor::new(text), choice);
    }
    results::parse(text, choice)
}
