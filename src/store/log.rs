//! Reads a long JSON Lines log a line at a time: our own trials, or phoneshell's audit.jsonl.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use optotype_base::error::{AtPath, Result};
use optotype_base::files::MEGABYTE;

pub use crate::schema::foreign::Line;
use crate::store::journal::without_byte_order_mark;

const MOST_LINE_BYTES: u64 = 64 * MEGABYTE;
const BUFFER_BYTES: usize = 64 * 1024;

/// Calls `each` with every line's number, and the line unless it is torn. Blank lines are passed
/// over.
pub fn read(path: &Path, mut each: impl FnMut(u64, Option<Line>)) -> Result<()> {
    let decoded = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(File::open(path).at(path)?);
    let mut text = BufReader::with_capacity(BUFFER_BYTES, decoded);
    let mut line = Vec::new();
    for number in 1.. {
        read_line_within_limit(&mut text, &mut line).at(path)?;
        if line.is_empty() {
            break;
        }
        // Joined files each bring their own mark.
        let row = without_byte_order_mark(&line).trim_ascii();
        if !row.is_empty() {
            each(number, parse(row));
        }
    }
    Ok(())
}

/// Of a line that is too long, only the start is kept. `line` is left empty at the end of the text.
fn read_line_within_limit(text: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<()> {
    line.clear();
    let length = text.take(MOST_LINE_BYTES).read_until(b'\n', line)?;
    if length as u64 == MOST_LINE_BYTES && !line.ends_with(b"\n") {
        text.skip_until(b'\n')?;
    }
    Ok(())
}

fn parse(row: &[u8]) -> Option<Line> {
    if !row.starts_with(b"{") {
        return None;
    }
    serde_json::from_str(&String::from_utf8_lossy(row)).ok()
}
