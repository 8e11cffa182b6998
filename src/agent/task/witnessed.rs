//! A task as it is served to the user's own agent, and graded by what its pages tell.

use std::net::SocketAddr;

use optotype_base::error::{Error, Result};

use super::checks::{judged, script_of};
use super::commands::TaskCommands;
use super::definition::{Check, Checked, Step};
use super::rehearsal::require_app;
use super::runnable::Task;
use crate::device::pages::{Results, Scripts, Witness};
use crate::device::{SITE, Site};

const NEVER_OPENED: &str = "the task's page was never opened";

pub struct ServedTask<'a> {
    task: &'a Task,
    repeat: usize,
    /// `None` if the task has no pages of its own.
    witness: Option<Witness>,
}

impl<'a> ServedTask<'a> {
    /// Each has a server of its own, and so an origin whose storage is empty.
    pub fn serve(task: &'a Task, repeat: usize, address: SocketAddr) -> Result<Self> {
        let definition = &task.definition;
        let of_checks = |checks: &[Check]| {
            let scripts = checks.iter().filter_map(script_of);
            scripts.map(str::to_owned).collect()
        };
        let of_step = |step: &Step| match step {
            Step::Script(script) => Some(script.clone()),
            Step::Open(_) | Step::Command(_) => None,
        };
        let scripts = definition.needs_scripts().then(|| Scripts {
            setup: definition.setup.iter().filter_map(of_step).collect(),
            ready: of_checks(&definition.ready),
            checks: of_checks(&definition.checks),
        });
        let witness = match &task.site {
            Site::Empty => None,
            site => Some(Witness::serve(site.clone(), scripts, address)?),
        };
        Ok(Self {
            task,
            repeat,
            witness,
        })
    }

    /// Puts the user's app in the task's starting state.
    pub fn prepare(&self) -> Result<()> {
        let commands = self.commands();
        commands.prepare()?;
        commands.require_ready()?;
        require_app(self.task)?;
        commands.require_undone().map(drop)
    }

    fn commands(&self) -> TaskCommands<'a> {
        let commands = self.task.commands(self.repeat);
        commands.addressed(|text| self.addressed(text))
    }

    /// The text, with the site's real address for its name.
    pub fn addressed(&self, text: &str) -> String {
        match &self.witness {
            Some(witness) => text.replace(SITE, &format!("http://{}", witness.address())),
            None => text.to_owned(),
        }
    }

    /// A task that could not be set up or graded gives no result.
    pub fn check(&self, answer: &str) -> Result<Vec<Checked>> {
        let definition = &self.task.definition;
        let told = self.witness.as_ref().map(Witness::testimony);
        let told = told.unwrap_or_default();
        let mut setup = told.setup.iter().flatten();
        if let Some(thrown) = setup.find_map(|result| result.as_ref().err()) {
            return Err(self.blamed(&format!("could not be set up: {thrown}")));
        }
        if told.ready.is_some() {
            // Its commands were run before the agent started.
            let mut ready = definition.ready.clone();
            ready.retain(|check| check.command().is_none());
            let ready = self.judge(&ready, told.ready, "")?;
            if let Some(failed) = ready.iter().find(|checked| !checked.passed) {
                let check = failed.check.text();
                return Err(self.blamed(&format!("did not start as it must: {check}")));
            }
        }
        let results = self.judge(&definition.checks, told.checks, answer)?;
        if results.iter().any(|checked| !checked.passed) {
            require_app(self.task)?;
        }
        let on_page = results.iter().filter(|checked| checked.check.reads_page());
        let mut errors = on_page.filter_map(|checked| checked.error.as_ref());
        match errors.find(|error| error.contains("is not a valid selector")) {
            Some(error) => Err(self.blamed(&format!("has a check that cannot run: {error}"))),
            None => Ok(results),
        }
    }

    fn judge(&self, checks: &[Check], told: Option<Results>, answer: &str) -> Result<Vec<Checked>> {
        let address = self.witness.as_ref().map(Witness::address);
        let real_host = address.map(|address| address.to_string());
        let mut values = told.into_iter().flatten();
        let mut next_value = |_: &str| Ok(values.next().unwrap_or(Err(NEVER_OPENED.into())));
        judged(
            checks,
            &self.commands(),
            answer,
            &real_host.unwrap_or_default(),
            &mut next_value,
        )
    }

    fn blamed(&self, problem: &str) -> Error {
        Error::Unavailable(format!("task `{}` {problem}", self.task.definition.id))
    }
}
