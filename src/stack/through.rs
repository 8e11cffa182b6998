//! A user's own command in place of our path.

use std::path::Path;
use std::time::Duration;

use optotype_base::error::{AtPath, Error, Result, reject};
use optotype_base::files::read_limited;
use optotype_image::{Encoded, ImagePath, MAX_FILE_BYTES, decode};

use super::payload::stray::Wrapped;
use crate::device::command_line::CommandLine;
use crate::device::{ScratchFolder, run_command};

/// What the command makes of a screenshot when it is asked for `path`.
pub fn apply(
    command: &CommandLine,
    timeout: Duration,
    screenshot: &Encoded,
    path: &ImagePath,
) -> Result<Encoded> {
    let folder = ScratchFolder::new()?;
    let input_extension = screenshot.media_type.trim_start_matches("image/");
    let input = folder.path().join("in").with_extension(input_extension);
    let output = folder
        .path()
        .join("out")
        .with_extension(path.format.extension());
    std::fs::write(&input, &screenshot.bytes).at(&input)?;

    let filled = command.filled(&[
        ("in", Some(input.to_string_lossy().into())),
        ("out", Some(output.to_string_lossy().into())),
        ("edge", path.max_edge.map(|edge| edge.to_string())),
        ("quality", Some(path.quality.to_string())),
    ])?;
    let (_, last_words) = run_command(&filled, None, timeout)?;

    let failure =
        |problem: &str| Error::Unavailable(format!("`{command}` {problem}; {last_words}"));
    if !output.exists() {
        return Err(failure("ended without writing {out}"));
    }
    read_whole_image(&output)
        .map_err(|error| failure(&format!("wrote an unusable {{out}} ({error})")))
}

/// It is decoded, since a file that was cut short still has a good header.
fn read_whole_image(path: &Path) -> Result<Encoded> {
    let file = read_limited(path, MAX_FILE_BYTES)?;
    if let Some(wrapped) = Wrapped::within(&file) {
        reject!("{} {}", wrapped.message, wrapped.fix);
    }
    decode(&file)?;
    Encoded::sniff(file)
}
