//! Finds out, before a run's first trial, whether its registration is committed and whether its
//! tasks, arms and model have been tried before.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Result};
use optotype_base::files::folder_of;
use serde_json::json;

use super::git::{GitError, Repository, committed_file};
use super::plan::loading::PlanChoice;
use super::registration::files::{
    LEDGER_EXTENSION, REGISTRATION_EXTENSION, ledger_path, parse_registration, read_registration,
};
use super::registration::hash_of;
use crate::agent::rows::attempts::{PlanAttempt, last_line_of_each};
use crate::agent::rows::attempts::{parse_attempt, read_ledger};
use crate::agent::rows::evidence::{Commit, Evidence, NoCommit, RegistrationInGit};
use crate::experiment::stored::ExperimentSetup;
use crate::render::progress::note;
use crate::secrets::redacted_setup;

/// The ledgers' lines and the registrations that a plan's repository holds.
#[derive(Default)]
struct Records {
    committed_lines: Vec<String>,
    ledgers: Vec<PathBuf>,
    registrations: Vec<PathBuf>,
}

pub fn gather(plan: &PlanChoice, setup: &ExperimentSetup) -> Result<Evidence> {
    let plan_folder = folder_of(&plan.file);
    let (mut records, git_error) = match Records::of_repository(plan_folder) {
        Ok(records) => (records, None),
        Err(error) => (Records::of_folder(plan_folder)?, Some(error)),
    };
    // A link may lead out of the repository.
    records.ledgers.push(ledger_path(&plan.file));

    let mut registration = None;
    if let Some(stamp) = &setup.registration {
        let file = plan.registration_place()?.path;
        let commit = match git_error {
            Some(error) => Err(error),
            None => commit_holding(&dunce::canonicalize(&file).at(&file)?, &stamp.hash),
        };
        registration = Some(RegistrationInGit {
            hash: stamp.hash.clone(),
            commit: commit.unwrap_or_else(|error| Commit::NoCommit(reason_for(error))),
        });
    }
    Ok(Evidence {
        registration,
        design: hash_of(&redacted_setup(&json!(setup.frozen))),
        earlier_attempts: records.attempts_at(setup)?,
    })
}

/// Until this is dropped, other runs in the repository wait to start, so that two which start
/// together cannot both be the first. A system that cannot lock a folder is no obstacle.
pub fn wait_for_turn(plan_file: &Path) -> Option<File> {
    let plan_folder = folder_of(plan_file);
    let root = Repository::around(plan_folder).map(|repository| repository.root);
    let folder = File::open(root.as_deref().unwrap_or(plan_folder)).ok()?;
    folder.lock().ok()?;
    Some(folder)
}

/// Hashes are compared and not bytes, since git may convert line ends.
fn commit_holding(registration_file: &Path, hash: &str) -> Result<Commit, GitError> {
    let Some(file) = committed_file(registration_file)? else {
        return Ok(Commit::NoCommit(NoCommit::NeverCommitted));
    };
    Ok(match parse_registration(&file.text) {
        Ok(Some(committed)) if committed.stamp.hash == hash => Commit::Held(file.commit),
        _ => Commit::NoCommit(NoCommit::ChangedSinceCommit),
    })
}

fn reason_for(error: GitError) -> NoCommit {
    match error {
        GitError::NotInstalled => NoCommit::NoGit,
        GitError::NoRepository => NoCommit::NoRepository,
        GitError::Failed(message) => {
            note(&format!("git failed: {message}"));
            NoCommit::GitFailed
        }
    }
}

impl Records {
    fn of_repository(plan_folder: &Path) -> Result<Self, GitError> {
        let repository = Repository::around(plan_folder)?;
        Ok(Self {
            committed_lines: repository.lines_ever_committed(LEDGER_EXTENSION)?,
            ledgers: repository.files(LEDGER_EXTENSION)?,
            registrations: repository.files(REGISTRATION_EXTENSION)?,
        })
    }

    fn of_folder(plan_folder: &Path) -> Result<Self> {
        let mut records = Self::default();
        for entry in std::fs::read_dir(plan_folder).at(plan_folder)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(&format!(".{LEDGER_EXTENSION}")) {
                records.ledgers.push(entry.path());
            } else if name.ends_with(&format!(".{REGISTRATION_EXTENSION}")) {
                records.registrations.push(entry.path());
            }
        }
        Ok(records)
    }

    fn attempts_at(&self, setup: &ExperimentSetup) -> Result<Vec<PlanAttempt>> {
        let committed = self.committed_lines.iter();
        let mut lines: Vec<_> = committed.filter_map(|line| parse_attempt(line)).collect();
        for ledger in &self.ledgers {
            lines.extend(read_ledger(ledger)?.attempts);
        }

        let subject = setup.frozen.subject();
        // A line that 0.1.0 wrote names only its plan's hash.
        let mut plan_hashes = HashSet::from([setup.plan_hash()]);
        if lines.iter().any(|line| line.subject.is_none()) {
            let registrations = self.registrations.iter();
            plan_hashes.extend(registrations.filter_map(|file| hash_if_about(file, &subject)));
        }
        let subjects = [subject, setup.frozen.subject_with_logins()];
        lines.retain(|line| {
            let is_about_it = line
                .subject
                .as_ref()
                .is_some_and(|it| subjects.contains(it));
            is_about_it || plan_hashes.contains(&line.plan_hash)
        });
        let mut attempts = last_line_of_each(lines);
        attempts.retain(|attempt| !attempt.false_start);
        Ok(attempts)
    }
}

/// Another plan's damaged registration must not stop this one.
fn hash_if_about(registration_file: &Path, subject: &str) -> Option<String> {
    let registration = read_registration(registration_file).ok()??;
    let is_about_it = registration.frozen().ok()?.subject() == subject;
    is_about_it.then_some(registration.stamp.hash)
}
