//! OSWorld's result folder: `<action space>/<observation>/<model>/<domain>/<task>/result.txt`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, folder_of, read_limited, read_text};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::log::{Attempt, Log, Outcome, amounts};
use super::{Choice, json_stream, osworld};
use crate::compare::scoresheet::Harness;

const RESULT: &str = "result.txt";
const TRAJECTORY: &str = "traj.jsonl";
const MOST_TRAJECTORY_BYTES: u64 = 256 * MEGABYTE;
/// Enough for a model whose name has slashes in it.
const MOST_DEPTH: usize = 8;
const MOST_FOLDERS: usize = 500_000;

/// The folders of tasks, by the folder of the model that ran them.
type Runs = BTreeMap<PathBuf, Vec<PathBuf>>;

/// `None` if no task's folder is in it.
pub fn read(folder: &Path, choice: &Choice<'_>) -> Result<Option<Log>> {
    // So that `.` and its parent have names.
    let folder = folder.canonicalize().at(folder)?;
    let mut search = Search::default();
    search.look_in(&folder, 1)?;
    if search.runs.is_empty() {
        return Ok(None);
    }
    let all_tasks: usize = search.runs.values().map(Vec::len).sum();
    let (run, tasks) = choose(search.runs, &folder, choice.model)?;
    let mut log = Log::new(Harness::OsWorld, name_of(&run));
    log.sheet.other_models = all_tasks - tasks.len();
    for task in tasks {
        if let Some(twin) = log.add(attempt(&task)?)? {
            reject!("`{}` is in two domains; remove one of them", twin.task);
        }
    }
    Ok(Some(log))
}

#[derive(Default)]
struct Search {
    runs: Runs,
    folders_seen: usize,
}

impl Search {
    /// A task's own folder is never listed, so its screenshots cost nothing.
    fn look_in(&mut self, folder: &Path, depth: usize) -> Result<()> {
        let inner = folders_in(folder)?;
        self.folders_seen += inner.len();
        if self.folders_seen > MOST_FOLDERS {
            reject!("it is over the limit of {MOST_FOLDERS} folders; give one model's folder");
        }
        let is_task = |task: &PathBuf| task.join(RESULT).exists() || task.join(TRAJECTORY).exists();
        if inner.iter().any(is_task) {
            // The others here are tasks that left nothing behind.
            let run = folder_of(folder).to_owned();
            self.runs.entry(run).or_default().extend(inner);
        } else if depth < MOST_DEPTH {
            for folder in inner {
                self.look_in(&folder, depth + 1)?;
            }
        }
        Ok(())
    }
}

fn folders_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(folder).at(folder)? {
        let path = entry.at(folder)?.path();
        if path.is_dir() && !name_of(&path).starts_with('.') {
            folders.push(path);
        }
    }
    Ok(folders)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn choose(mut runs: Runs, folder: &Path, model: Option<&str>) -> Result<(PathBuf, Vec<PathBuf>)> {
    let shown = |run: &PathBuf| {
        run.strip_prefix(folder)
            .unwrap_or(run)
            .display()
            .to_string()
    };
    let listing: Vec<String> = runs.keys().map(shown).collect();
    runs.retain(|run, _| model.is_none_or(|model| run.ends_with(model)));
    match runs.pop_first() {
        Some(run) if runs.is_empty() => Ok(run),
        _ => reject!(
            "choose one of its runs with --model-a or --model-b, from: {}",
            listing.join(", ")
        ),
    }
}

/// The last line of a trajectory: an action, or what the runner wrote when the task crashed.
#[derive(Default, Deserialize)]
struct LastLine {
    step_num: Option<f64>,
    #[serde(rename = "Error")]
    error: Option<IgnoredAny>,
}

impl LastLine {
    fn of(path: &Path) -> Result<Self> {
        if !path.is_file() {
            return Ok(Self::default());
        }
        let bytes = read_limited(path, MOST_TRAJECTORY_BYTES)?;
        let mut lines = bytes.trim_ascii_end().rsplit(|&byte| byte == b'\n');
        // Only a key and a number are read, and no encoding of the rest can change them.
        let last = String::from_utf8_lossy(lines.next().unwrap_or_default());
        // A run that is killed may leave half a line.
        Ok(json_stream::parse(last.as_bytes(), None, TRAJECTORY).unwrap_or_default())
    }
}

fn attempt(task: &Path) -> Result<Attempt> {
    let last_line = LastLine::of(&task.join(TRAJECTORY))?;
    let outcome = match last_line.error {
        Some(_) => Outcome::Error,
        None => score(&task.join(RESULT))?,
    };
    Ok(Attempt {
        amounts: amounts([("steps", last_line.step_num)]),
        ..osworld::attempt(name_of(task), &name_of(folder_of(task)), outcome)
    })
}

fn score(path: &Path) -> Result<Outcome> {
    if !path.is_file() {
        return Ok(Outcome::Unscored);
    }
    match osworld::score_in(&read_text(path, MEGABYTE)?) {
        Some(outcome) => Ok(outcome),
        None => reject!("{} is not one number; correct or remove it", path.display()),
    }
}
