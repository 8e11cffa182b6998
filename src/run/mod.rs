//! Does the work of a run: schedules it, keeps it within budget, records it, and resumes it.

pub mod agent;
pub mod baseline;
pub mod bench;
pub mod calibrate;
pub mod camera;
pub mod charts;
pub mod check;
pub mod compare;
pub mod connector;
pub mod destination;
pub mod episodes;
pub mod experiment;
pub mod loops;
pub mod options;
pub mod plan;
pub mod presets;
mod progress;
pub mod replay;
mod schedule;
pub mod shrink;
mod spending;
mod threads;
pub mod through;

use std::path::{Path, PathBuf};

use optotype_base::error::Result;
use optotype_base::files::sha256;
use serde::Serialize;

use crate::store::RunFolder;

/// A folder under `runs/` named for the setup: an unfinished one if there is one, so that the same command resumes.
pub fn default_folder(
    name: &str,
    setup: &impl Serialize,
    is_finished: impl Fn(&RunFolder) -> Result<bool>,
) -> PathBuf {
    let stem = format!(
        "{name}-{}",
        &sha256(serde_json::json!(setup).to_string())[..8]
    );
    let mut folders = (1..).map(|attempt| {
        Path::new("runs").join(if attempt == 1 {
            stem.clone()
        } else {
            format!("{stem}-{attempt}")
        })
    });
    let is_free = |path: &PathBuf| {
        !RunFolder::holds_a_run(path)
            || matches!(
                RunFolder::read(path).and_then(|folder| is_finished(&folder)),
                Ok(false)
            )
    };
    folders.find(is_free).expect("the names never run out")
}

use progress::Progress;
use spending::remaining_budget;
