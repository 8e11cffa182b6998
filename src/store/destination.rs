//! Which folder a run goes in, and which stored run a command resumes.

use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{sha256, write_whole};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::changes::differences;
use super::{Kind, RunFolder};
use crate::editions::Edition;

/// Where runs go unless the user names a folder.
pub const RUNS: &str = "runs";
/// Within a run folder, for the runs that were there before.
const EARLIER: &str = ".earlier";

/// Makes `runs/` if `path` lies in it, and has git pass over what we put there.
pub fn prepare_runs_for(path: &Path) -> Result<()> {
    let runs = Path::new(RUNS);
    let rules = runs.join(".gitignore");
    if !path.strip_prefix(".").unwrap_or(path).starts_with(runs) || rules.exists() {
        return Ok(());
    }
    std::fs::create_dir_all(runs).at(runs)?;
    let is_ours = |entry: &Path| {
        let is_report = entry.extension().is_some_and(|it| it == "html");
        is_report || RunFolder::holds_a_run(entry)
    };
    let mut entries = std::fs::read_dir(runs).at(runs)?.flatten();
    let patterns = if entries.all(|entry| is_ours(&entry.path())) {
        "*\n".to_owned()
    } else {
        // Another tool uses the folder too. Each of our names has a hash in it.
        format!("/.gitignore\n/*-{}*\n", "[0-9a-f]".repeat(8))
    };
    write_whole(&rules, patterns.as_bytes())
}

/// All that affects a run's answers.
pub trait RunSetup: Serialize + DeserializeOwned {
    const KIND: Kind;

    fn edition(&self) -> Edition;

    fn is_finished(&self, folder: &RunFolder) -> Result<bool>;
}

pub struct Destination {
    /// The folder that the user named.
    out: Option<PathBuf>,
    /// What a folder under `runs/` starts with.
    name: String,
    resumes: Resumes,
}

/// Which stored run a command may go on with.
#[derive(Clone, Copy, PartialEq)]
pub enum Resumes {
    Any,
    /// Under `runs/`, only the last that was begun.
    Latest,
    /// A run that is already in the named folder is set aside within it.
    Nothing,
}

impl Destination {
    pub fn new(out: Option<&Path>, name: &str) -> Self {
        Self {
            out: out.map(Path::to_owned),
            name: name.into(),
            resumes: Resumes::Any,
        }
    }

    pub fn resuming(self, resumes: Resumes) -> Self {
        Self { resumes, ..self }
    }

    /// The folder that the user named, unless what it holds is to be passed over.
    fn resumable_out(&self) -> Option<&Path> {
        self.out
            .as_deref()
            .filter(|_| self.resumes != Resumes::Nothing)
    }

    /// The edition of the run that the command resumes, and the newest if it starts one.
    ///
    /// `setup_like` gives the setup that the command would have in a stored setup's edition.
    pub fn edition<S: RunSetup>(&self, setup_like: impl Fn(&S) -> Result<S>) -> Edition {
        self.resumed_edition(setup_like)
            .unwrap_or_else(Edition::newest)
    }

    /// `None` if the command starts a run.
    pub fn resumed_edition<S: RunSetup>(
        &self,
        setup_like: impl Fn(&S) -> Result<S>,
    ) -> Option<Edition> {
        let resumed = self.resumed_setup(setup_like);
        resumed.map(|stored| stored.edition())
    }

    /// That of the run which the command resumes, if it does.
    pub fn resumed_setup<S: RunSetup>(&self, setup_like: impl Fn(&S) -> Result<S>) -> Option<S> {
        match self.resumable_out() {
            Some(out) => stored_run::<S>(out).map(|(_, stored)| stored),
            None => {
                let is_ours =
                    |stored: &S| setup_like(stored).is_ok_and(|now| is_same(stored, &now));
                self.unfinished(is_ours).map(|(_, stored)| stored)
            }
        }
    }

    pub fn starts_a_run<S: RunSetup>(&self, setup: &S) -> bool {
        match self.resumable_out() {
            Some(out) => !RunFolder::holds_a_run(out),
            None => self.unfinished_like(setup).is_none(),
        }
    }

    /// The run that [`Self::claim`] would resume, opened only to be read.
    pub fn resumed<S: RunSetup>(&self, setup: &S) -> Result<Option<RunFolder>> {
        let Some(out) = self.resumable_out() else {
            return Ok(self.unfinished_like(setup));
        };
        if !RunFolder::holds_a_run(out) {
            return Ok(None);
        }
        let folder = RunFolder::read(out)?;
        if folder.kind() != S::KIND || !is_same(&folder.setup()?, setup) {
            reject!(
                "{} holds a different run; give --out another folder",
                out.display()
            );
        }
        Ok(Some(folder))
    }

    /// Starts the run or resumes it. Under `runs/`, a run that has given its result is left alone.
    pub fn claim<S: RunSetup>(&self, setup: &S) -> Result<RunFolder> {
        let path = match &self.out {
            Some(out) => out.to_owned(),
            None => match self.unfinished_like(setup) {
                Some(folder) => folder.path,
                None => self.unused_path(setup),
            },
        };
        prepare_runs_for(&path)?;
        if self.resumes == Resumes::Nothing && RunFolder::holds_a_run(&path) {
            set_aside::<S>(&path)?;
        }
        RunFolder::claim(&path, S::KIND, setup)
    }

    fn unfinished_like<S: RunSetup>(&self, setup: &S) -> Option<RunFolder> {
        Some(self.unfinished(|stored| is_same(stored, setup))?.0)
    }

    /// A run is known by what it holds. The hash in its name moves whenever a setup gains a field.
    fn unfinished<S: RunSetup>(&self, is_ours: impl Fn(&S) -> bool) -> Option<(RunFolder, S)> {
        if self.resumes == Resumes::Nothing {
            return None;
        }
        let prefix = format!("{}-", self.name);
        let mut paths: Vec<PathBuf> = std::fs::read_dir(RUNS)
            .ok()?
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
            .map(|entry| entry.path())
            .collect();
        paths.sort();
        let stored = paths.iter().filter_map(|path| stored_run::<S>(path));
        let mut ours = Vec::from_iter(stored.filter(|(_, stored)| is_ours(stored)));
        if self.resumes == Resumes::Latest {
            let begun = |(folder, _): &(RunFolder, S)| folder.created().to_owned();
            ours = Vec::from_iter(ours.into_iter().max_by_key(begun));
        }
        ours.into_iter().find(|(folder, stored)| {
            let is_finished = stored.is_finished(folder);
            is_finished.is_ok_and(|is_finished| !is_finished || folder.owes_its_result)
        })
    }

    fn unused_path(&self, setup: &impl Serialize) -> PathBuf {
        let hash = sha256(json!(setup).to_string());
        let stem = format!("{}-{hash:.8}", self.name);
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        std::iter::once(stem.clone())
            .chain(numbered)
            .map(|name| Path::new(RUNS).join(name))
            .find(|path| !RunFolder::holds_a_run(path))
            .expect("the names never run out")
    }
}

/// Moves a run into a hidden folder of its own, so that nothing of it is lost or taken for new.
fn set_aside<S: RunSetup>(path: &Path) -> Result<()> {
    // Claiming refuses a run that is still going.
    let held = RunFolder::claim(path, S::KIND, &RunFolder::read(path)?.setup::<S>()?)?;
    let mut places = (1..).map(|number| path.join(EARLIER).join(number.to_string()));
    let place = places
        .find(|it| !it.exists())
        .expect("the names never run out");
    std::fs::create_dir_all(&place).at(&place)?;
    let mut entries = Vec::from_iter(std::fs::read_dir(path).at(path)?.flatten());
    entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    // The manifest goes first, so that a kill cannot leave part of a run to be resumed.
    let [manifest, ..] = RunFolder::records_in(path);
    entries.sort_by_key(|entry| entry.path() != manifest);
    for entry in entries {
        std::fs::rename(entry.path(), place.join(entry.file_name())).at(path)?;
    }
    drop(held);
    Ok(())
}

fn stored_run<S: RunSetup>(path: &Path) -> Option<(RunFolder, S)> {
    let folder = RunFolder::read(path).ok()?;
    if folder.kind() != S::KIND {
        return None;
    }
    let setup = folder.setup().ok()?;
    Some((folder, setup))
}

fn is_same<S: Serialize>(stored: &S, now: &S) -> bool {
    differences(&json!(stored), &json!(now)).is_empty()
}
