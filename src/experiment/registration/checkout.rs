//! What is frozen of the code that a command arm runs.

use std::collections::BTreeMap;
use std::path::Path;

use optotype_base::error::{Result, reject};

use crate::agent::arm::Arm;
use crate::agent::task::hash_named_files;
use crate::device::command_line::CommandLine;
use crate::experiment::git::{GitError, Repository};

/// The scripts that its command names, and the state of its working tree if that is not the plan's.
/// The plan's own is held to the commit of the run.
pub fn frozen_files(
    arm: &Arm,
    command: &CommandLine,
    plan_folder: &Path,
) -> Result<BTreeMap<String, String>> {
    let Some(given) = &arm.folder else {
        return hash_named_files(command, plan_folder);
    };
    let folder = plan_folder.join(given);
    if !folder.is_dir() {
        reject!(
            "arm `{}` runs in {folder}, which is no folder; correct its `folder`, or check \
             a branch out there, as in `git worktree add --detach {folder} main`",
            arm.name,
            folder = folder.display()
        );
    }
    let mut files = hash_named_files(command, &folder)?;
    let own_root = Repository::around(plan_folder).ok().map(|own| own.root);
    match state_unless_own(&folder, own_root.as_deref()) {
        Ok(Some(state)) => drop(files.insert("git checkout".into(), state)),
        // If git fails in the plan's folder too, the run cannot be confirmatory, and says so.
        Err(GitError::Failed(said)) if own_root.is_some() => reject!(
            "git cannot read {}, where arm `{}` runs, so its code cannot be frozen; mend this: {said}",
            folder.display(),
            arm.name
        ),
        _ => {}
    }
    Ok(files)
}

fn state_unless_own(folder: &Path, own_root: Option<&Path>) -> Result<Option<String>, GitError> {
    let tree = Repository::around(folder)?;
    if own_root == Some(&tree.root) {
        return Ok(None);
    }
    tree.state()
}
