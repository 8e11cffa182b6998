//! Tries tasks' commands with no agent, so that a broken one is found before a model is paid.

use std::collections::BTreeSet;
use std::net::TcpStream;
use std::time::{Duration, Instant};

use optotype_base::error::{Error, Result, reject};
use reqwest::Url;

use super::preflight::{is_loopback, require_start_page};
use super::runnable::Task;
use crate::device::command_line::CommandLine;
use crate::render::progress::note;

/// A reset may have restarted the app.
const TIME_TO_LISTEN: Duration = Duration::from_secs(3);
const BETWEEN_TRIES: Duration = Duration::from_millis(100);
const MOST_NOTES: usize = 2;

/// Resets each task and runs its checks, which must end soundly and must not all hold.
pub fn rehearse(tasks: &[&Task]) -> Result<()> {
    let tasks = Vec::from_iter(tasks.iter().filter(|task| task.definition.has_commands()));
    tasks.iter().try_for_each(|task| require_programs(task))?;
    let mut rehearsal = Rehearsal::default();
    for task in tasks {
        // What a browser does first may be what the commands rely on. Each trial tries those.
        if task.definition.steps().all(|step| step.command().is_some()) {
            rehearsal.try_out(task).map_err(|error| match error {
                Error::Unavailable(fault) => Error::Input(format!(
                    "with no agent run yet, and so an empty answer, {fault}"
                )),
                other => other,
            })?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Rehearsal {
    /// The commands that made the app's present state. Checks change nothing, so tasks share it.
    prepared_by: Vec<CommandLine>,
    shown: BTreeSet<String>,
}

impl Rehearsal {
    fn try_out(&mut self, task: &Task) -> Result<()> {
        let commands = task.commands(0);
        let preparation = commands.preparation()?;
        if preparation != self.prepared_by {
            commands.prepare()?;
            self.prepared_by = preparation;
        }
        commands.require_ready()?;
        require_app(task)?;
        require_start_page(task)?;
        // Exit status 1 may be an error of a kind that only the user can tell.
        for checked in commands.require_undone()? {
            if let Some(printed) = &checked.error
                && !printed.contains("AssertionError")
                && self.shown.len() < MOST_NOTES
                && self.shown.insert(printed.clone())
            {
                note(&format!(
                    "With task `{}` not yet done, `{}` exits 1 and prints: {printed}",
                    task.definition.id,
                    checked.check.text()
                ));
            }
        }
        Ok(())
    }
}

fn require_programs(task: &Task) -> Result<()> {
    let id = &task.definition.id;
    for line in task.definition.commands() {
        let line = line.with_environment()?;
        let line = line.filled(&[("task", Some(id.clone()))])?;
        if line.program_from(&task.folder).is_none() {
            reject!(
                "task `{id}` runs `{}`, which is no program on PATH or in {}; \
                 install it, make it executable, or correct its name",
                line.words()[0],
                task.folder.display()
            );
        }
    }
    Ok(())
}

/// An agent with a browser of its own would be blamed for an app that is down, and a check that
/// reads the database would not notice. Nothing is requested, since a link may work only once.
pub fn require_app(task: &Task) -> Result<()> {
    let definition = &task.definition;
    let Some(url) = &definition.url else {
        return Ok(());
    };
    if !definition.has_commands() || !is_loopback(url) {
        return Ok(());
    }
    let addresses = Url::parse(url).ok();
    let addresses = addresses.and_then(|url| url.socket_addrs(|| None).ok());
    let addresses = addresses.unwrap_or_default();
    let deadline = Instant::now() + TIME_TO_LISTEN;
    while TcpStream::connect(&addresses[..]).is_err() {
        if Instant::now() > deadline {
            let fault = task.cannot_open(url, "nothing listens there");
            return Err(Error::Unavailable(fault));
        }
        std::thread::sleep(BETWEEN_TRIES);
    }
    Ok(())
}
