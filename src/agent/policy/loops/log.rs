//! Reads a long JSON Lines log a line at a time: our own trials, or phoneshell's audit.jsonl.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use optotype_base::error::{AtPath, Result};
use optotype_base::files::{Decoded, MEGABYTE};
use serde::Deserialize;
use serde_json::Value;

use crate::agent::tools::action::Action;
use crate::store::journal::without_byte_order_mark;

const MOST_LINE_BYTES: u64 = 64 * MEGABYTE;
const BUFFER_BYTES: usize = 64 * 1024;

/// The fields that bear on repeats, in a line of our own trials or of phoneshell's audit.jsonl.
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

/// Calls `each` with every line's number, and the line unless it is torn. Blank lines are passed
/// over.
pub fn read(path: &Path, mut each: impl FnMut(u64, Option<Line>)) -> Result<()> {
    let file = File::open(path).at(path)?;
    let mut text = Decoded::new(BufReader::with_capacity(BUFFER_BYTES, file));
    let mut line = Vec::new();
    for number in 1.. {
        let fault = read_line_within_limit(&mut text, &mut line).at(path)?;
        if line.is_empty() && fault.is_none() {
            break;
        }
        // Joined files each bring their own mark.
        let row = without_byte_order_mark(&line).trim_ascii();
        match (parse(row), fault) {
            // A write can be torn inside a letter, but that leaves no whole row.
            (Some(_), Some(fault)) => return Err(fault).at(path),
            (None, None) if row.is_empty() => {}
            (parsed, _) => each(number, parsed),
        }
    }
    Ok(())
}

/// Of a line that is too long, only the start is kept. `line` is left empty at the end of the text.
/// Bytes that are no text are left out, and the error about them is given back.
fn read_line_within_limit(
    text: &mut impl BufRead,
    line: &mut Vec<u8>,
) -> io::Result<Option<io::Error>> {
    line.clear();
    let mut fault = None;
    loop {
        let room = MOST_LINE_BYTES - line.len() as u64;
        let read = match room {
            0 => text.skip_until(b'\n'),
            _ => text.take(room).read_until(b'\n', line),
        };
        let is_cut = room > 0 && line.len() as u64 == MOST_LINE_BYTES && !line.ends_with(b"\n");
        match read {
            Ok(_) if is_cut => {}
            Ok(_) => return Ok(fault),
            Err(cause) if cause.kind() == io::ErrorKind::InvalidData => fault = Some(cause),
            Err(cause) => return Err(cause),
        }
    }
}

fn parse(row: &[u8]) -> Option<Line> {
    if !row.starts_with(b"{") {
        return None;
    }
    serde_json::from_slice(row).ok()
}
