//! Task files, format 1.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Error, Result, reject};
use optotype_base::files::{folder_of, sha256};
use optotype_base::format::TASK_FILE;
use serde::Deserialize;

use super::app::AppTasks;
use super::definition::{Check, Definition, Step};
use super::hashes::{hash_file, hash_scripts};
use super::probes::Probes;
use super::runnable::Task;
use super::text::as_seen;
use super::written_commands::check_commands;
use crate::device::{SITE, Site};
use crate::editions::{Edition, names};

const MOST_FILES: usize = 2000;
const MOST_DEPTH: usize = 16;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TaskFile {
    #[serde(default, rename = "format")]
    _format: u32,
    #[serde(default)]
    task: Vec<WrittenTask>,
    #[serde(default)]
    probes: Vec<Probes>,
    #[serde(default)]
    app: Vec<AppTasks>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenTask {
    id: String,
    instruction: String,
    stratum: Option<String>,
    url: Option<String>,
    site: Option<PathBuf>,
    html: Option<String>,
    #[serde(default)]
    setup: Vec<Step>,
    #[serde(default)]
    reset: Vec<Step>,
    #[serde(default)]
    ready: Vec<Check>,
    #[serde(default)]
    checks: Vec<Check>,
    #[serde(default)]
    pixels_only: Vec<String>,
    command_seconds: Option<f64>,
}

/// The tasks of a built-in suite, or of a file relative to `folder`, in which their commands run.
pub fn load(name: &str, folder: &Path, edition: Edition) -> Result<Vec<Task>> {
    let tasks = load_for_commands(name, folder, edition)?;
    match tasks.iter().find(|task| task.definition.checks.is_empty()) {
        Some(task) => Err(lacks_a_check(&task.definition.id)).at(&folder.join(name)),
        None => Ok(tasks),
    }
}

fn lacks_a_check(task: &str) -> Error {
    Error::Input(format!(
        "task `{task}` needs at least one check, and no empty one, \
         as in checks = [{{ answer_word = \"42\" }}]"
    ))
}

/// They may have no checks, since the user's own agent can say whether it passed.
pub fn load_for_commands(name: &str, folder: &Path, edition: Edition) -> Result<Vec<Task>> {
    let path = folder.join(name);
    let suites = edition.presets.task_suites;
    let built_in = suites
        .iter()
        .find(|(suite, _)| suite.eq_ignore_ascii_case(name));
    let file: TaskFile = match built_in {
        Some((_, text)) => TASK_FILE.parse_toml(text)?,
        None if path.exists() => TASK_FILE.read_toml(&path)?,
        None => reject!(
            "no task file is at {}; give a TOML file or one of: {}",
            path.display(),
            names(suites).join(", ")
        ),
    };
    let mut tasks = tasks_of(file, folder_of(&path), edition).at(&path)?;
    for task in &mut tasks {
        task.folder = Path::new(".").join(folder);
        task.definition.files = hash_scripts(&task.definition, folder)?;
    }
    Ok(tasks)
}

fn tasks_of(file: TaskFile, folder: &Path, edition: Edition) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for written in file.task {
        tasks.push(written.into_task(folder)?);
    }
    for probes in &file.probes {
        tasks.extend(probes.tasks(edition)?);
    }
    for app in &file.app {
        tasks.extend(app.tasks(edition)?);
    }
    if tasks.is_empty() {
        reject!("it holds no task; add a [[task]] with an id, an instruction and checks");
    }
    Ok(tasks)
}

impl WrittenTask {
    fn into_task(self, folder: &Path) -> Result<Task> {
        let secrets = self.pixels_only.iter().cloned();
        let mut texts = self.checks.iter().map(Check::text).chain(secrets);
        if texts.any(|text| as_seen(&text).trim().is_empty()) {
            return Err(lacks_a_check(&self.id));
        }
        let site = self.site(folder)?;
        let url = match &self.url {
            Some(url) => Some(self.absolute(url)?),
            None if self.is_served() => Some(self.absolute("/")?),
            None => None,
        };
        let definition = Definition {
            url,
            setup: self.with_absolute_urls(&self.setup)?,
            reset: self.with_absolute_urls(&self.reset)?,
            pages: page_hashes(&site)?,
            id: self.id,
            stratum: self.stratum.unwrap_or_else(|| "main".into()),
            instruction: self.instruction,
            ready: self.ready,
            checks: self.checks,
            pixels_only: self.pixels_only,
            command_seconds: self.command_seconds,
            files: BTreeMap::new(),
        };
        check_commands(&definition)?;
        let task = Task::new(definition, site);
        require_pages(&task)?;
        Ok(task)
    }

    fn site(&self, folder: &Path) -> Result<Site> {
        Ok(match (&self.site, &self.html) {
            (Some(_), Some(_)) => {
                reject!("task `{}` has both `site` and `html`; keep one", self.id)
            }
            (Some(site), None) => Site::Folder(folder.join(site)),
            (None, Some(html)) => Site::Page(html.as_str().into()),
            (None, None) => Site::Empty,
        })
    }

    fn is_served(&self) -> bool {
        self.site.is_some() || self.html.is_some()
    }

    fn absolute(&self, url: &str) -> Result<String> {
        if url.starts_with("http://") || url.starts_with("https://") {
            return Ok(url.into());
        }
        if !self.is_served() {
            reject!(
                "task `{}` opens `{url}`; write a full http(s) address, \
                 or give the task a `site` or `html`",
                self.id
            );
        }
        Ok(format!("{SITE}/{}", url.trim_start_matches('/')))
    }

    fn with_absolute_urls(&self, steps: &[Step]) -> Result<Vec<Step>> {
        let resolved = |step: &Step| match step {
            Step::Open(url) => self.absolute(url).map(Step::Open),
            Step::Script(_) | Step::Command(_) => Ok(step.clone()),
        };
        steps.iter().map(resolved).collect()
    }
}

/// Refuses a task that opens a page which its own site does not have.
fn require_pages(task: &Task) -> Result<()> {
    let definition = &task.definition;
    let mut urls = Vec::new();
    // A setup that opens a page of its own needs no index.
    if !definition.setup.iter().any(Step::opens) {
        urls.extend(&definition.url);
    }
    for step in definition.steps() {
        if let Step::Open(url) = step {
            urls.push(url);
        }
    }
    match urls.iter().find(|url| task.site.lacks(url)) {
        Some(url) => reject!("{}", task.lacks_page(url)),
        None => Ok(()),
    }
}

fn page_hashes(site: &Site) -> Result<BTreeMap<String, String>> {
    let mut hashes = BTreeMap::new();
    match site {
        Site::Folder(folder) => hash_files(folder, "", &mut hashes)?,
        Site::Page(html) => {
            hashes.insert("html".into(), sha256(html.as_bytes()));
        }
        _ => {}
    }
    Ok(hashes)
}

fn hash_files(folder: &Path, prefix: &str, hashes: &mut BTreeMap<String, String>) -> Result<()> {
    let depth = prefix.matches('/').count();
    for entry in std::fs::read_dir(folder).at(folder)? {
        let entry = entry.at(folder)?;
        if hashes.len() >= MOST_FILES || depth > MOST_DEPTH {
            reject!(
                "a site may hold {MOST_FILES} files, {MOST_DEPTH} folders deep; \
                 give `site` a folder with only the task's pages"
            );
        }
        let name = entry.file_name().to_string_lossy().into_owned();
        if !Site::serves(&name) {
            continue;
        }
        let path = entry.path();
        if path.is_dir() {
            hash_files(&path, &format!("{prefix}{name}/"), hashes)?;
        } else {
            hashes.insert(format!("{prefix}{name}"), hash_file(&path)?);
        }
    }
    Ok(())
}
