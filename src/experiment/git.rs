//! Asks git about the repository that a plan is in. Nothing here changes it.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use optotype_base::files::{folder_of, sha256};

/// A hook has these set for its own repository, which need not be the plan's.
const VARIABLES_THAT_NAME_A_REPOSITORY: [&str; 5] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
];

pub enum GitError {
    NotInstalled,
    NoRepository,
    /// What git said, which may hold a path.
    Failed(String),
}

pub struct Repository {
    /// Of the working tree.
    pub root: PathBuf,
}

/// A file as the commit that is checked out holds it.
pub struct CommittedFile {
    pub commit: String,
    pub text: String,
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self, GitError> {
        let root = answer(git(folder).args(["rev-parse", "--show-toplevel"]))?;
        Ok(Self {
            root: path_of(root.strip_suffix(b"\n").unwrap_or(&root)),
        })
    }

    /// The files with this extension in every working tree, whether tracked, new or ignored.
    pub fn files(&self, extension: &str) -> Result<Vec<PathBuf>, GitError> {
        let mut files = Vec::new();
        for tree in self.working_trees()? {
            let names = answer(
                git(&tree)
                    .args(["ls-files", "-z", "--cached", "--others", "--"])
                    .arg(format!("*.{extension}")),
            )?;
            let names = names.split(|&byte| byte == 0);
            files.extend(names.map(|name| tree.join(path_of(name))));
        }
        files.retain(|file| file.is_file());
        Ok(files)
    }

    /// Every line that a file with this extension has had, on any branch.
    pub fn lines_ever_committed(&self, extension: &str) -> Result<Vec<String>, GitError> {
        let patches = answer(
            git(&self.root)
                .args(["log", "--all", "--full-history", "--root", "--reverse"])
                .args(["--format=", "--patch", "-m", "--unified=0", "--text"])
                // Whatever the user has configured.
                .args(["--no-color", "--no-ext-diff", "--no-textconv"])
                .args(["--no-renames", "--no-follow", "--no-show-signature", "--"])
                .arg(format!("*.{extension}")),
        )?;
        let patches = String::from_utf8_lossy(&patches);
        let added = patches.lines().filter_map(|line| line.strip_prefix('+'));
        Ok(added.map(str::to_owned).collect())
    }

    /// The tracked files that differ from a commit, staged or not, by their paths from the root.
    pub fn files_unlike(&self, commit: &str) -> Result<Vec<PathBuf>, GitError> {
        let names = answer(
            git(&self.root)
                .args(["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff"])
                .args([
                    "--ignore-submodules=untracked",
                    "--end-of-options",
                    commit,
                    "--",
                ]),
        )?;
        let names = names.split(|&byte| byte == 0);
        Ok(names.filter(|name| !name.is_empty()).map(path_of).collect())
    }

    /// The commit that is checked out, with a hash of any changes to its files. `None` if nothing
    /// is committed yet.
    pub fn state(&self) -> Result<Option<String>, GitError> {
        let Some(commit) = object_named(&self.root, "HEAD".into())? else {
            return Ok(None);
        };
        let changes =
            answer(git(&self.root).args(["diff-index", "--patch", "--binary", "HEAD", "--"]))?;
        Ok(Some(match changes.is_empty() {
            true => commit,
            false => format!("{commit}+{}", sha256(changes)),
        }))
    }

    /// The name of the branch that others are merged into.
    pub fn main_branch(&self) -> &'static str {
        let exists = |name: &&str| matches!(object_named(&self.root, name.into()), Ok(Some(_)));
        let usual = ["main", "master", "origin/HEAD", "origin/main"];
        usual.into_iter().find(exists).unwrap_or("main")
    }

    fn working_trees(&self) -> Result<Vec<PathBuf>, GitError> {
        let listing = answer(git(&self.root).args(["worktree", "list", "--porcelain"]))?;
        let lines = listing.split(|&byte| byte == b'\n');
        let listed = lines.filter_map(|line| line.strip_prefix(b"worktree "));
        // A bare repository is listed too, and so is a tree that has been deleted.
        let others = listed
            .map(path_of)
            .filter(|tree| *tree != self.root && tree.join(".git").exists());
        Ok(others.chain([self.root.clone()]).collect())
    }
}

/// `None` if nothing is committed yet, or this file is not.
pub fn committed_file(file: &Path) -> Result<Option<CommittedFile>, GitError> {
    let folder = folder_of(file);
    let Some(commit) = object_named(folder, "HEAD".into())? else {
        return Ok(None);
    };
    let mut name = OsString::from(format!("{commit}:./"));
    name.push(file.file_name().unwrap_or_default());
    let Some(blob) = object_named(folder, name)? else {
        return Ok(None);
    };
    let bytes = answer(git(folder).args(["cat-file", "blob", &blob]))?;
    let text = String::from_utf8_lossy(&bytes).into_owned();
    Ok(Some(CommittedFile { commit, text }))
}

fn object_named(folder: &Path, name: OsString) -> Result<Option<String>, GitError> {
    const NO_SUCH_OBJECT: i32 = 1;
    let mut command = git(folder);
    let output = run(command.args(["rev-parse", "--verify", "--quiet"]).arg(name))?;
    if output.status.code() == Some(NO_SUCH_OBJECT) {
        return Ok(None);
    }
    let id = stdout_of(output)?;
    Ok(Some(String::from_utf8_lossy(&id).trim().to_owned()))
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).stdin(Stdio::null());
    // One of its messages is read, and a `*` must match across folders.
    command.env("LC_ALL", "C");
    for name in ["LITERAL", "GLOB", "NOGLOB"] {
        command.env_remove(format!("GIT_{name}_PATHSPECS"));
    }
    for name in VARIABLES_THAT_NAME_A_REPOSITORY {
        command.env_remove(name);
    }
    command
}

fn answer(command: &mut Command) -> Result<Vec<u8>, GitError> {
    stdout_of(run(command)?)
}

fn run(command: &mut Command) -> Result<Output, GitError> {
    command.output().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => GitError::NotInstalled,
        _ => GitError::Failed(cause.to_string()),
    })
}

fn stdout_of(output: Output) -> Result<Vec<u8>, GitError> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let message = String::from_utf8_lossy(&output.stderr);
    if message.contains("not a git repository") {
        return Err(GitError::NoRepository);
    }
    Err(GitError::Failed(message.trim().to_owned()))
}

#[cfg(unix)]
fn path_of(bytes: &[u8]) -> PathBuf {
    use std::os::unix::ffi::OsStringExt;
    OsString::from_vec(bytes.to_vec()).into()
}

#[cfg(not(unix))]
fn path_of(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
