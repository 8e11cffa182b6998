//! The files that a command is to write, so that it replaces none that it also reads.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::error::{Error, Result};
use crate::files::links::lead_to_one_file;

struct Output {
    flag: String,
    path: PathBuf,
    is_input: bool,
}

static OUTPUTS: Mutex<Vec<Output>> = Mutex::new(Vec::new());

/// Says that `flag` will replace this file. From now on, reading it is refused.
pub fn announce(flag: &str, path: &Path) -> Result<()> {
    refuse_reading(path)?;
    OUTPUTS.lock().unwrap().push(Output {
        flag: flag.into(),
        path: path.into(),
        is_input: false,
    });
    Ok(())
}

pub fn refuse_reading(path: &Path) -> Result<()> {
    with_output_at(path, |output| {
        output.is_input = true;
        Err(output.clash())
    })
}

/// A command that fails still writes its CI files, but not over the input that made it fail.
pub(crate) fn refuse_replacing_an_input(path: &Path) -> Result<()> {
    with_output_at(path, |output| match output.is_input {
        true => Err(output.clash()),
        false => Ok(()),
    })
}

fn with_output_at(path: &Path, judge: impl FnOnce(&mut Output) -> Result<()>) -> Result<()> {
    let mut outputs = OUTPUTS.lock().unwrap();
    let is_there = |output: &&mut Output| lead_to_one_file(&output.path, path);
    outputs.iter_mut().find(is_there).map_or(Ok(()), judge)
}

impl Output {
    fn clash(&self) -> Error {
        Error::Input(format!(
            "{} would be overwritten, and this command needs it; give {} another file",
            self.path.display(),
            self.flag
        ))
    }
}
