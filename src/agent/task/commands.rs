//! Runs a task's own commands, which reset and grade the user's app.

use std::path::{Path, PathBuf};
use std::time::Duration;

use optotype_base::error::{AtPath, Error, Result};
use optotype_base::pattern;

use super::crash::has_crashed;
use super::definition::{Check, Checked, Definition, Step};
use crate::device::command_line::CommandLine;
use crate::device::{Process, ScratchFolder, Tail, command_for};
use crate::secrets::without_secrets;

const USUAL_SECONDS: f64 = 60.0;
/// Windows allows a whole command line 32,767 characters.
const LONGEST_ARGUMENT: usize = 30_000;
/// Of each stream.
const OUTPUT_KEPT: usize = 1500;
/// More is read than kept, since half a key cannot be found.
const OUTPUT_READ: usize = 1 << 16;

/// The commands of one trial.
pub struct TaskCommands<'a> {
    task: &'a Definition,
    folder: &'a Path,
    url: Option<String>,
    instruction: String,
    repeat: usize,
}

/// A command that ended within its time.
struct Ended {
    /// `None` if a signal ended it.
    code: Option<i32>,
    status: String,
    has_crashed: bool,
    printed: Option<String>,
}

impl<'a> TaskCommands<'a> {
    pub fn of(task: &'a Definition, folder: &'a Path, repeat: usize) -> Self {
        Self {
            task,
            folder,
            url: task.url.clone(),
            instruction: task.instruction.clone(),
            repeat,
        }
    }

    /// With the addresses that the agent is given.
    pub fn addressed(self, address: impl Fn(&str) -> String) -> Self {
        Self {
            url: self.url.as_deref().map(&address),
            instruction: address(&self.instruction),
            ..self
        }
    }

    /// The words of each command of the reset and the setup. Tasks that agree in them start alike.
    pub fn preparation(&self) -> Result<Vec<CommandLine>> {
        let lines = self.task.steps().filter_map(Step::command);
        lines.map(|line| self.filled(line, "", None)).collect()
    }

    /// Runs the commands of the reset, and then those of the setup.
    pub fn prepare(&self) -> Result<()> {
        let mut lines = self.task.steps().filter_map(Step::command);
        lines.try_for_each(|line| self.perform(line))
    }

    pub fn perform(&self, line: &CommandLine) -> Result<()> {
        let ended = self.run(line, "")?;
        if ended.code == Some(0) {
            return Ok(());
        }
        let problem = format!("failed ({})", ended.status);
        Err(self.blamed(line, &problem, ended.printed))
    }

    pub fn check(&self, line: &CommandLine, answer: &str) -> Result<Checked> {
        let ended = self.run(line, answer)?;
        let problem = match ended.code {
            Some(1) if ended.has_crashed => {
                "crashed with an uncaught exception. If that means that the task is not done, \
                 catch it and exit 1"
                    .into()
            }
            Some(code @ (0 | 1)) => {
                return Ok(Checked {
                    check: Check::Command(line.clone()),
                    passed: code == 0,
                    error: ended.printed.filter(|_| code == 1),
                });
            }
            _ => format!(
                "failed ({}). A check exits 0 if it holds, and 1 if it does not",
                ended.status
            ),
        };
        Err(self.blamed(line, &problem, ended.printed))
    }

    pub fn require_ready(&self) -> Result<()> {
        for line in self.task.ready.iter().filter_map(Check::command) {
            let checked = self.check(line, "")?;
            if !checked.passed {
                let problem = "says that the app is not `ready` after the reset";
                return Err(self.blamed(line, problem, checked.error));
            }
        }
        Ok(())
    }

    /// Runs the checks before the agent has done anything. One may hold then, as one that guards
    /// against harm does. If all do, the agent would pass by another's work.
    pub fn require_undone(&self) -> Result<Vec<Checked>> {
        let task = self.task;
        let lines = task.checks.iter().filter_map(Check::command);
        let results = lines.map(|line| self.check(line, ""));
        let results = results.collect::<Result<Vec<_>>>()?;
        // A check of the answer fails now whatever state the app is in, so the others decide.
        let reads_app = |checked: &&Checked| checked.check.reads_device();
        let mut deciding = Vec::from_iter(results.iter().filter(reads_app));
        if deciding.is_empty() {
            deciding.extend(&results);
        }
        if !deciding.is_empty() && deciding.iter().all(|checked| checked.passed) {
            return Err(Error::Unavailable(format!(
                "task `{}` is broken: its command checks hold before the agent has started \
                 (`{}`); have its `reset` undo the task, or, if the task changes nothing, test \
                 the app and the {{answer}} in one command",
                task.id,
                deciding[0].check.text()
            )));
        }
        Ok(results)
    }

    fn run(&self, line: &CommandLine, answer: &str) -> Result<Ended> {
        let mut scratch = None;
        let mut answer_file = None;
        if line.mentions("answer_file") {
            let file = scratch.insert(ScratchFolder::new()?).path().join("answer");
            std::fs::write(&file, answer).at(&file)?;
            answer_file = Some(file);
        }
        let filled = self.filled(line, answer, answer_file)?;
        let command = command_for(&filled, Some(self.folder));
        let (process, pipes) = Process::start(command, scratch)
            .map_err(|cause| Error::Unavailable(format!("task `{}`: {cause}", self.task.id)))?;
        drop(pipes.input);
        let stdout = Tail::of(pipes.output, OUTPUT_READ);
        let seconds = self.task.command_seconds.unwrap_or(USUAL_SECONDS);
        let status = process.wait(Duration::from_secs_f64(seconds));
        let stderr = process.stderr();
        let printed = printed(&String::from_utf8_lossy(&stdout.bytes()), &stderr);
        let Some(status) = status else {
            let problem = format!("did not finish in {seconds} s (command_seconds)");
            return Err(self.blamed(line, &problem, printed));
        };
        Ok(Ended {
            code: status.code(),
            status: status.to_string(),
            has_crashed: has_crashed(&stderr),
            printed,
        })
    }

    /// The environment comes first, so that an answer cannot ask for a variable.
    fn filled(
        &self,
        line: &CommandLine,
        answer: &str,
        answer_file: Option<PathBuf>,
    ) -> Result<CommandLine> {
        let answer_file = answer_file.map(|file| file.display().to_string());
        line.with_environment()?.filled(&[
            ("task", Some(self.task.id.clone())),
            ("instruction", Some(self.instruction.clone())),
            ("url", self.url.clone()),
            ("repeat", Some(self.repeat.to_string())),
            ("answer", Some(as_argument(answer))),
            ("answer_file", answer_file),
        ])
    }

    fn blamed(&self, line: &CommandLine, problem: &str, printed: Option<String>) -> Error {
        let printed = match printed {
            Some(text) => format!("It printed: {text}"),
            None => "It printed nothing.".into(),
        };
        Error::Unavailable(format!(
            "task `{}`: `{line}` {problem}. {printed}",
            self.task.id
        ))
    }
}

/// The end of each stream, without keys.
fn printed(stdout: &str, stderr: &str) -> Option<String> {
    let end_of = |stream: &str| {
        let text = without_secrets(stream.trim());
        let start = text.ceil_char_boundary(text.len().saturating_sub(OUTPUT_KEPT));
        text[start..].to_owned()
    };
    let both = format!("{}\n{}", end_of(stdout), end_of(stderr));
    Some(both.trim().to_owned()).filter(|text| !text.is_empty())
}

/// A model's text as a word that any program can be started with, and that none takes for a flag.
/// Given `--help`, most exit 0, which would be a pass.
fn as_argument(answer: &str) -> String {
    let mut word = answer.replace('\0', "\u{fffd}");
    word.truncate(word.floor_char_boundary(LONGEST_ARGUMENT));
    let is_a_number = pattern!(r"^-[0-9.,]*[0-9][.%]?(\s|$)").is_match(&word);
    if word.starts_with('-') && !is_a_number {
        word.insert(0, ' ');
    }
    word
}
