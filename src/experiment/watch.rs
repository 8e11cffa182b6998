//! Which tracked files differ from the commit that a registered run is held to.

use std::path::{Path, PathBuf};

use super::git::{GitError, Repository};
use super::plan::Plan;
use super::registration::files::{LEDGER_EXTENSION, REGISTRATION_EXTENSION};
use crate::store::RunFolder;

/// A row keeps no more names than this.
const MOST_FILES: usize = 10;

/// A command may read any file, so the whole repository is watched.
pub struct FileWatch {
    folder: PathBuf,
    commit: String,
    /// The registration holds what these mean, so their comments and spacing may change.
    frozen_files: Vec<PathBuf>,
}

impl FileWatch {
    pub fn new(plan_file: &Path, plan: &Plan, commit: &str) -> Self {
        let folder = optotype_base::files::folder_of(plan_file);
        let task_files = plan.tasks.iter().map(|name| folder.join(name));
        let frozen_files = task_files.chain([plan_file.to_owned()]);
        Self {
            frozen_files: Vec::from_iter(
                frozen_files.filter_map(|file| dunce::canonicalize(file).ok()),
            ),
            folder: folder.to_owned(),
            commit: commit.to_owned(),
        }
    }

    /// Each by its path in the repository.
    pub fn changed_files(&self) -> Vec<String> {
        self.compare()
            .unwrap_or_else(|_| vec!["any, since git could not compare them".into()])
    }

    fn compare(&self) -> Result<Vec<String>, GitError> {
        let repository = Repository::around(&self.folder)?;
        let changed = repository.files_unlike(&self.commit)?.into_iter();
        let watched = changed.filter(|name| !self.is_ours(&repository.root, name));
        let names = watched.map(|name| name.to_string_lossy().into_owned());
        Ok(names.take(MOST_FILES).collect())
    }

    /// The plan, and what is written by registering and running plans.
    fn is_ours(&self, root: &Path, name: &Path) -> bool {
        let is_a = |extension| name.to_string_lossy().ends_with(&format!(".{extension}"));
        let mut folders = name.ancestors().skip(1);
        let file = dunce::canonicalize(root.join(name));
        is_a(LEDGER_EXTENSION)
            || is_a(REGISTRATION_EXTENSION)
            || file.is_ok_and(|file| self.frozen_files.contains(&file))
            || folders.any(|folder| RunFolder::holds_a_run(&root.join(folder)))
    }
}
