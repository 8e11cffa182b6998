//! Keeps the list of every attempt at a plan, so that a verdict cannot hide the runs before it.

use std::path::{Component, Path, PathBuf};

use optotype_base::error::{AtPath, Result};
use optotype_base::files::{folder_of, sha256, with_slashes};
use optotype_base::format::ATTEMPTS_FILE;

use super::analysis::verdict::Verdict;
use super::registration::files::ledger_path;
use crate::agent::rows::attempts::PlanAttempt;
use crate::agent::rows::attempts::{append_to_ledger, read_ledger};
use crate::agent::rows::episodes::Event;
use crate::experiment::stored::{ExperimentSetup, StoredExperiment};
use crate::render::progress::note;
use crate::store::{EVENTS, RunFolder};

/// Notes this run in the ledger beside the plan, and the ledger in this run. `ended` is `None` as
/// it starts.
pub fn log_attempt(
    plan_file: &Path,
    folder: &RunFolder,
    setup: &ExperimentSetup,
    ended: Option<&StoredExperiment>,
) -> Result<()> {
    let run_path = dunce::canonicalize(&folder.path).at(&folder.path)?;
    let run_name = run_path.file_name().unwrap_or_default();
    let attempt = PlanAttempt {
        format: ATTEMPTS_FILE.version(),
        id: attempt_id(folder)?,
        started: folder.created().into(),
        run: run_name.to_string_lossy().into_owned(),
        plan_hash: setup.plan_hash(),
        model: setup.frozen.plan.model.name.clone(),
        exploratory: setup.is_exploratory(),
        outcome: ended.map(|run| Verdict::of(run).outcome()),
        false_start: ended.is_some_and(|run| run.episodes.has_only_false_starts()),
        plan: Some(setup.plan.clone()),
        subject: Some(setup.frozen.subject()),
    };
    let ledger = ledger_path(plan_file);
    let listed = append_to_ledger(&ledger, &attempt);
    if let Err(error) = &listed {
        note(&format!(
            "Later verdicts will not know of this attempt: {error}"
        ));
    }

    let mut known = read_ledger(&ledger)?.attempts;
    known.push(attempt);
    let plan_folder = dunce::canonicalize(folder_of(&ledger)).at(plan_file)?;
    let ledger_name = ledger.file_name().unwrap_or_default();
    let from_run = relative_path(&run_path, &plan_folder.join(ledger_name));
    folder.journal(EVENTS)?.append(&Event::Attempts {
        ledger: with_slashes(&from_run),
        known,
        unlisted: listed.is_err(),
    })
}

/// What the ledger knows a run by, together with when it started.
pub fn attempt_id(folder: &RunFolder) -> Result<String> {
    let path = dunce::canonicalize(&folder.path).at(&folder.path)?;
    Ok(format!(
        "{:.12}",
        sha256(path.as_os_str().as_encoded_bytes())
    ))
}

/// Both paths are canonical.
fn relative_path(from: &Path, to: &Path) -> PathBuf {
    let side_by_side = from.components().zip(to.components());
    let shared = side_by_side.take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let down = to.components().skip(shared);
    up.chain(down).collect()
}
