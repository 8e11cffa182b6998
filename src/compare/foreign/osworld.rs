//! OSWorld's results: `summary/results.json`, to which every run adds a row for each task, or
//! `<action space>/<observation>/<model>/<domain>/<task>/result.txt`.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, composed, folder_of, read_limited, read_text, with_slashes};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::log::{Attempt, Log, Outcome, amounts};
use super::{Choice, json_stream};
use crate::compare::scoresheet::{Amounts, Harness};

pub const SUMMARY: &str = "summary/results.json";
const GIVE_THE_FOLDER: &str = "give the model's own folder instead, which holds the domains";
const RESULT: &str = "result.txt";
const TRAJECTORY: &str = "traj.jsonl";
const MOST_TRAJECTORY_BYTES: u64 = 256 * MEGABYTE;
/// Enough for a model whose name has slashes in it.
const MOST_DEPTH: usize = 8;
const MOST_FOLDERS: usize = 500_000;

#[derive(Deserialize)]
struct Row {
    application: String,
    task_id: String,
    status: String,
    score: Value,
}

impl Row {
    /// `success` says only that the task ran.
    fn outcome(&self) -> Result<Outcome> {
        let Self {
            task_id,
            status,
            score,
            ..
        } = self;
        match (status.as_str(), score_in(&score.to_string())) {
            ("error", _) => Ok(Outcome::Error),
            ("success", Some(outcome)) => Ok(outcome),
            ("success", None) => reject!("`{task_id}` has the score {score}; make it a number"),
            _ => reject!("`{task_id}` has the status `{status}`; make it `success` or `error`"),
        }
    }
}

/// Whatever an evaluator returned, as Python or JSON writes it.
fn score_in(text: &str) -> Option<Outcome> {
    match text.trim().to_lowercase().as_str() {
        "true" => Some(Outcome::Score(1.0)),
        "false" => Some(Outcome::Score(0.0)),
        "" | "none" | "null" | "nan" => Some(Outcome::Unscored),
        number => number.parse().ok().map(Outcome::Score),
    }
}

fn attempt(task: String, domain: &str, outcome: Outcome) -> Attempt {
    Attempt {
        task,
        repeat: 1,
        outcome,
        stratum: Some(composed(&domain.to_lowercase())),
        amounts: Amounts::default(),
    }
}

pub fn read_summary(source: impl Read, choice: &Choice<'_>) -> Result<Log> {
    if choice.model.is_some() {
        reject!("OSWorld's summary names no models; {GIVE_THE_FOLDER}");
    }
    let rows: Vec<Row> = json_stream::parse(source, None, "OSWorld's summary")?;
    let mut log = Log::new(Harness::OsWorld, "summary".into());
    let mut rescored = 0;
    for row in rows {
        let outcome = row.outcome()?;
        let earlier = log.add(attempt(row.task_id, &row.application, outcome))?;
        let had_score = earlier.is_some_and(|earlier| matches!(earlier.outcome, Outcome::Score(_)));
        rescored += usize::from(had_score);
    }
    // OSWorld never reruns a task that has a score, but all models in a result folder share this file.
    let doubt = format!(
        "later rows replace {rescored} of its scores, as when several models share a summary; \
         {GIVE_THE_FOLDER}"
    );
    if rescored > 1 && rescored * 2 > log.attempts() {
        reject!("{doubt}");
    }
    if rescored > 0 {
        log.cautions.push(doubt + ".");
    }
    Ok(log)
}

/// The folders of tasks, by the folder of the model that ran them.
type Runs = BTreeMap<PathBuf, Vec<PathBuf>>;

/// `None` if no task's folder is in it.
pub fn read_folder(folder: &Path, choice: &Choice<'_>) -> Result<Option<Log>> {
    // So that `.` and its parent have names.
    let folder = dunce::canonicalize(folder).at(folder)?;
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
        if let Some(twin) = log.add(attempt_in(&task)?)? {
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
    let shown = |run: &PathBuf| with_slashes(run.strip_prefix(folder).unwrap_or(run));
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

fn attempt_in(task: &Path) -> Result<Attempt> {
    let last_line = LastLine::of(&task.join(TRAJECTORY))?;
    let outcome = match last_line.error {
        Some(_) => Outcome::Error,
        None => score(&task.join(RESULT))?,
    };
    Ok(Attempt {
        amounts: amounts([("steps", last_line.step_num)]),
        ..attempt(name_of(task), &name_of(folder_of(task)), outcome)
    })
}

fn score(path: &Path) -> Result<Outcome> {
    if !path.is_file() {
        return Ok(Outcome::Unscored);
    }
    match score_in(&read_text(path, MEGABYTE)?) {
        Some(outcome) => Ok(outcome),
        None => reject!("{} is not one number; correct or remove it", path.display()),
    }
}
