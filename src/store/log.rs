//! Reads a long JSON Lines log a line at a time: our own trials, or phoneshell's audit.jsonl.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use optotype_base::error::{AtPath, Result};
use optotype_base::files::MEGABYTE;
use serde::Deserialize;
use serde_json::Value;

use crate::schema::action::Action;

const MOST_LINE_BYTES: u64 = 64 * MEGABYTE;

/// The fields of either kind of line that bear on repeats.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Line {
    pub steps: Option<Vec<Step>>,
    pub event: Option<String>,
    pub t: Option<f64>,
    pub element: Value,
    pub into: Value,
    pub text: Value,
}

#[derive(Deserialize)]
pub struct Step {
    pub action: Option<Action>,
    pub changed: Option<bool>,
}

/// Calls `each` with every line's number, and the line unless it is torn. Blank lines are passed over.
pub fn read(path: &Path, mut each: impl FnMut(u64, Option<Line>)) -> Result<()> {
    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(File::open(path).at(path)?);
    let (mut text, mut line) = (BufReader::with_capacity(1 << 16, text), Vec::new());
    for number in 1.. {
        line.clear();
        match text
            .by_ref()
            .take(MOST_LINE_BYTES)
            .read_until(b'\n', &mut line)
            .at(path)? as u64
        {
            0 => break,
            MOST_LINE_BYTES if !line.ends_with(b"\n") => _ = text.skip_until(b'\n').at(path)?,
            _ => {}
        }
        // Joined files each bring their own mark.
        match line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&line)
            .trim_ascii()
        {
            [] => {}
            row => each(
                number,
                row.starts_with(b"{")
                    .then(|| serde_json::from_str(&String::from_utf8_lossy(row)).ok())
                    .flatten(),
            ),
        }
    }
    Ok(())
}
