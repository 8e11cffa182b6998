//! A user's own command in place of our path.

use std::time::Duration;

use optotype_base::error::{AtPath, Error, Result, reject};
use optotype_base::files::read_limited;
use optotype_image::{Encoded, ImagePath, MAX_FILE_BYTES};

use crate::schema::command::CommandLine;

pub struct Through {
    command: CommandLine,
    timeout: Duration,
}

impl Through {
    pub fn new(command: CommandLine, timeout: Duration) -> Result<Self> {
        if !command.mentions("in") || !command.mentions("out") {
            reject!(
                "--through needs {{in}} and {{out}}, as in 'python shrink.py {{in}} {{out}} {{edge}}'"
            );
        }
        Ok(Self { command, timeout })
    }

    /// What the command makes of a screenshot when it is asked for `path`.
    pub fn apply(&self, screenshot: &Encoded, path: &ImagePath) -> Result<Encoded> {
        let folder = tempfile::Builder::new()
            .prefix("optotype-")
            .tempdir()
            .at(&std::env::temp_dir())?;
        let input = folder.path().join(format!(
            "in.{}",
            screenshot.media_type.trim_start_matches("image/")
        ));
        let output = folder
            .path()
            .join(format!("out.{}", path.format.extension()));
        std::fs::write(&input, &screenshot.bytes).at(&input)?;
        let values = [
            ("in", Some(input.to_string_lossy().into())),
            ("out", Some(output.to_string_lossy().into())),
            ("edge", path.max_edge.map(|edge| edge.to_string())),
            ("quality", Some(path.quality.to_string())),
        ];
        let (_, last_words) =
            crate::device::run_command(&self.command.filled(&values)?, None, self.timeout)?;
        let unusable = |problem: String| {
            Error::Unavailable(format!("`{}` {problem}; {last_words}", self.command))
        };
        if !output.exists() {
            return Err(unusable("ended without writing {out}".into()));
        }
        let image = read_limited(&output, MAX_FILE_BYTES)
            .and_then(|file| optotype_image::decode(&file).map(|_| file));
        image
            .and_then(Encoded::sniff)
            .map_err(|error| unusable(format!("wrote an unusable {{out}} ({error})")))
    }
}
