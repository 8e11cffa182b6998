//! Does the work of a run: schedules it, keeps it within budget, records it, and resumes it.

pub mod bench;
pub mod calibrate;
pub mod camera;
pub mod check;
pub mod deliver;
pub mod episodes;
pub mod estimate;
pub mod plan;
pub mod replay;
pub mod shrink;
pub mod through;

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use optotype_base::error::Result;
use optotype_base::files::sha256;
use serde::Serialize;

use crate::model::Budget;
use crate::schema::cost::Limits;
use crate::schema::reply::Attempt;
use crate::store::{ATTEMPTS, RunFolder};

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

/// The budget, less what earlier starts of this run spent.
fn remaining_budget(folder: &RunFolder, limits: Limits) -> Result<Budget> {
    let attempts: Vec<Attempt> = folder.rows(ATTEMPTS)?;
    Ok(Budget::new(
        limits,
        attempts.len() as u64,
        attempts.iter().map(|attempt| attempt.charged_usd).sum(),
    ))
}

/// A bar on a terminal, and a line for each tenth in a log.
struct Progress(ProgressBar);

impl Progress {
    fn new(what: &'static str, total: usize) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")
            .expect("the template is valid");
        let bar = ProgressBar::new(total as u64)
            .with_style(style)
            .with_message(what)
            .with_finish(indicatif::ProgressFinish::AndClear);
        bar.tick();
        Self(bar)
    }

    fn advance(&self) {
        self.0.inc(1);
        let (done, total) = (self.0.position(), self.0.length().unwrap_or(0));
        if self.0.is_hidden() && (done == total || done % total.div_ceil(10).max(1) == 0) {
            eprintln!("{} {done}/{total}", self.0.message());
        }
    }
}
