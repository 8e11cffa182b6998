//! Task files, format 1.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, folder_of, read_limited, sha256};
use optotype_base::format::TASK_FILE;
use serde::Deserialize;

use crate::device::{SITE, Site};
use crate::editions::{Edition, names};
use crate::schema::task::{Check, Definition, Step};
use crate::task::Task;
use crate::task::app::App;
use crate::task::probes::Probes;

const MOST_FILES: usize = 2000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TaskFile {
    #[serde(default, rename = "format")]
    _format: u32,
    #[serde(default)]
    task: Vec<Written>,
    #[serde(default)]
    probes: Vec<Probes>,
    #[serde(default)]
    app: Vec<App>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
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
    checks: Vec<Check>,
    #[serde(default)]
    pixels_only: Vec<String>,
}

/// The tasks of a built-in suite, or of a file relative to `folder`.
pub fn load(name: &str, folder: &Path, edition: Edition) -> Result<Vec<Task>> {
    let path = folder.join(name);
    let file: TaskFile = match edition
        .presets
        .task_suites
        .iter()
        .find(|(built_in, _)| built_in.eq_ignore_ascii_case(name))
    {
        Some((_, text)) => TASK_FILE.parse_toml(text)?,
        None if path.exists() => TASK_FILE.read_toml(&path)?,
        None => reject!(
            "no task file is at {}; give a TOML file or one of: {}",
            path.display(),
            names(edition.presets.task_suites).join(", ")
        ),
    };
    tasks_of(file, folder_of(&path), edition).at(&path)
}

fn tasks_of(file: TaskFile, folder: &Path, edition: Edition) -> Result<Vec<Task>> {
    let mut tasks = file
        .task
        .into_iter()
        .map(|task| task.checked(folder))
        .collect::<Result<Vec<_>>>()?;
    for probes in &file.probes {
        tasks.extend(probes.tasks(edition)?);
    }
    for app in &file.app {
        tasks.extend(app.tasks(edition)?.into_iter().map(|(task, _)| task));
    }
    if tasks.is_empty() {
        reject!("it holds no task; add a [[task]] with an id, an instruction and checks");
    }
    Ok(tasks)
}

impl Written {
    fn checked(self, folder: &Path) -> Result<Task> {
        let id = self.id;
        let is_blank = |check: &Check| {
            let (Check::AnswerContains(text) | Check::AnswerWord(text) | Check::AnswerEquals(text)) =
                check
            else {
                return matches!(check, Check::UrlContains(text) | Check::PageContains(text) | Check::Script(text) if text.trim().is_empty());
            };
            text.trim().is_empty()
        };
        if self.checks.is_empty()
            || self.checks.iter().any(is_blank)
            || self.pixels_only.iter().any(|text| text.trim().is_empty())
        {
            reject!(
                "task `{id}` needs at least one check, and no empty one, as in checks = [{{ answer_word = \"42\" }}]"
            );
        }
        let mut pages = BTreeMap::new();
        let site = match (self.site, self.html) {
            (Some(_), Some(_)) => reject!("task `{id}` has both `site` and `html`; keep one"),
            (Some(site), None) => {
                hash_files(&folder.join(&site), "", &mut pages)?;
                Site::Folder(folder.join(site))
            }
            (None, Some(html)) => {
                pages.insert("html".into(), sha256(&html));
                Site::Page(html.into())
            }
            (None, None) => Site::Empty,
        };
        let served = !matches!(site, Site::Empty);
        let absolute = |url: String| match url {
            url if url.starts_with("http://") || url.starts_with("https://") => Ok(url),
            path if served => Ok(format!("{SITE}/{}", path.trim_start_matches('/'))),
            other => reject!(
                "task `{id}` opens `{other}`; write a full http(s) address, or give the task a `site` or `html`"
            ),
        };
        let resolve = |steps: Vec<Step>| -> Result<Vec<Step>> {
            steps
                .into_iter()
                .map(|step| {
                    if let Step::Open(url) = step {
                        absolute(url).map(Step::Open)
                    } else {
                        Ok(step)
                    }
                })
                .collect()
        };
        let definition = Definition {
            url: self
                .url
                .or(served.then(String::new))
                .map(absolute)
                .transpose()?,
            setup: resolve(self.setup)?,
            reset: resolve(self.reset)?,
            stratum: self.stratum.unwrap_or_else(|| "main".into()),
            instruction: self.instruction,
            ready: self.ready,
            checks: self.checks,
            pixels_only: self.pixels_only,
            pages,
            id,
        };
        Ok(Task { definition, site })
    }
}

fn hash_files(folder: &Path, prefix: &str, hashes: &mut BTreeMap<String, String>) -> Result<()> {
    for entry in std::fs::read_dir(folder).at(folder)? {
        let path = entry.at(folder)?.path();
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        if hashes.len() >= MOST_FILES || prefix.matches('/').count() > 16 {
            reject!(
                "a site may hold {MOST_FILES} files, 16 folders deep; give `site` a folder with only the task's pages"
            );
        }
        if !Site::serves(&name) {
            continue;
        }
        if path.is_dir() {
            hash_files(&path, &format!("{prefix}{name}/"), hashes)?;
            continue;
        }
        // A checkout may change the line ends of text, and that changes no page.
        let hash = match String::from_utf8(read_limited(&path, 64 * MEGABYTE)?) {
            Ok(text) => sha256(text.trim_start_matches('\u{feff}').replace("\r\n", "\n")),
            Err(binary) => sha256(binary.as_bytes()),
        };
        hashes.insert(format!("{prefix}{name}"), hash);
    }
    Ok(())
}
