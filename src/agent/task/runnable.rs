//! A task with its pages, ready to be set up on a device and graded.

use std::path::PathBuf;

use optotype_base::error::{Error, Result};
use serde_json::json;

use super::checks::run_checks;
use super::commands::TaskCommands;
use super::definition::{Checked, Definition, Step};
use super::syntax::{Script, fault_in_check, syntax_fault};
use crate::device::{Device, DialogRule, SITE, Site};

const HTTP_STATUS: &str = "performance.getEntriesByType('navigation')[0].responseStatus";

/// A page that asks for a login is one that a task may well start on.
pub(super) fn is_broken_page(status: u16) -> bool {
    status >= 400 && !matches!(status, 401 | 403)
}

#[derive(Clone, Debug)]
pub struct Task {
    pub definition: Definition,
    pub site: Site,
    /// Where its commands run.
    pub folder: PathBuf,
}

impl Task {
    pub fn new(definition: Definition, site: Site) -> Self {
        Self {
            definition,
            site,
            folder: ".".into(),
        }
    }

    pub(super) fn commands(&self, repeat: usize) -> TaskCommands<'_> {
        TaskCommands::of(&self.definition, &self.folder, repeat)
    }

    /// Puts the device in the task's starting state. `open` is false when the agent must open the
    /// page itself.
    pub fn prepare(&self, device: &mut dyn Device, repeat: usize, open: bool) -> Result<()> {
        let task = &self.definition;
        let commands = self.commands(repeat);
        if !task.reset.is_empty() {
            device.reset(self.site.clone())?;
            self.perform(device, &commands, &task.reset)?;
        }
        // Setup and its checks need the page's origin, so it is opened for them and left again.
        let needs_page = !task.setup.is_empty() || !task.ready.is_empty();
        if !open && !needs_page {
            self.try_start_page(device)?;
        }
        device.reset(self.site.clone())?;
        if let Some(url) = &task.url
            && (open || needs_page)
        {
            let is_passed_through = open && task.setup.iter().any(Step::opens);
            if is_passed_through {
                device.open(url)?.map_err(|cause| {
                    Error::Unavailable(self.cannot_open(url, &cause.to_string()))
                })?;
            } else {
                self.open(device, url)?.map_err(Error::Unavailable)?;
                self.compile_on_remote_page(device, url)?;
            }
        }
        self.perform(device, &commands, &task.setup)?;
        self.require_ready(device, &commands)?;
        commands.require_undone()?;
        if needs_page && !open {
            self.perform(device, &commands, &[Step::Open("about:blank".into())])?;
        }
        device.take_notices();
        Ok(())
    }

    /// A check that could never hold is the task's error, and gives no result.
    pub fn check(
        &self,
        device: &mut dyn Device,
        repeat: usize,
        answer: &str,
    ) -> Result<Vec<Checked>> {
        let commands = self.commands(repeat);
        let results = run_checks(&self.definition.checks, &commands, device, answer)?;
        for checked in &results {
            if let Some(fault) = fault_in_check(&self.definition, checked, device)? {
                return Err(Error::Unavailable(fault));
            }
        }
        Ok(results)
    }

    /// Whether the address is on the task's own site.
    pub(super) fn serves(&self, url: &str) -> bool {
        !matches!(self.site, Site::Empty) && url.starts_with(SITE)
    }

    /// The inner error says why this is not the page that the task meant.
    pub(super) fn open(&self, device: &mut dyn Device, url: &str) -> Result<Result<(), String>> {
        if self.site.lacks(url) {
            return Ok(Err(self.lacks_page(url)));
        }
        if let Err(refusal) = device.open(url)? {
            return Ok(Err(self.cannot_open(url, &refusal.to_string())));
        }
        if self.can_read_status(device, url) {
            let status = device.evaluate(HTTP_STATUS)?.unwrap_or_default();
            let status = status.as_u64().unwrap_or_default() as u16;
            if is_broken_page(status) {
                return Ok(Err(self.cannot_open(url, &format!("HTTP {status}"))));
            }
        }
        Ok(Ok(()))
    }

    pub(super) fn cannot_open(&self, url: &str, cause: &str) -> String {
        format!(
            "task `{}` cannot open {url} ({cause}); correct the address, or start its server",
            self.definition.id
        )
    }

    pub(super) fn lacks_page(&self, url: &str) -> String {
        format!(
            "task `{}` opens {url}, which its `site` does not have; add that file \
             (index.html, for a folder), or correct the task's `url` or `open`",
            self.definition.id
        )
    }

    /// Only our own browser can be asked about a page that we do not serve.
    fn can_read_status(&self, device: &dyn Device, url: &str) -> bool {
        url.starts_with("http") && !self.serves(url) && !device.pages().has_beacon()
    }

    /// An agent that opens the page itself would be blamed for one that does not load.
    fn try_start_page(&self, device: &mut dyn Device) -> Result<()> {
        if let Some(url) = &self.definition.url
            && self.can_read_status(device, url)
        {
            device.reset(self.site.clone())?;
            self.open(device, url)?.map_err(Error::Unavailable)?;
        }
        Ok(())
    }

    /// A browser that is not ours may know less JavaScript, or be the only one at hand.
    fn compile_on_remote_page(&self, device: &mut dyn Device, url: &str) -> Result<()> {
        if self.serves(url)
            && device.pages().has_beacon()
            && let Some(fault) = syntax_fault(&Script::all_of(&self.definition), device)?
        {
            return Err(Error::Unavailable(fault));
        }
        Ok(())
    }

    fn perform(
        &self,
        device: &mut dyn Device,
        commands: &TaskCommands<'_>,
        steps: &[Step],
    ) -> Result<()> {
        for step in steps {
            match step {
                Step::Open(url) => self.open(device, url)?.map_err(Error::Unavailable)?,
                Step::Command(line) => commands.perform(line)?,
                Step::Script(script) => {
                    device.meet_dialogs(DialogRule::Accept)?;
                    let evaluated = device.evaluate(script)?;
                    device.meet_dialogs(DialogRule::Decline)?;
                    if let Err(cause) = evaluated {
                        return Err(Error::Unavailable(format!(
                            "task `{}` could not be set up: {step:?} failed with {cause}",
                            self.definition.id
                        )));
                    }
                }
            }
        }
        Ok(())
    }

    fn require_ready(&self, device: &mut dyn Device, commands: &TaskCommands<'_>) -> Result<()> {
        let results = run_checks(&self.definition.ready, commands, device, "")?;
        let Some(failed) = results.iter().find(|checked| !checked.passed) else {
            return Ok(());
        };
        Err(Error::Unavailable(format!(
            "task `{}` is not in its starting state after the reset: {} {}",
            self.definition.id,
            json!(failed.check),
            failed.error.as_deref().unwrap_or("is false")
        )))
    }
}
