//! A task with its pages, ready to be set up on a device and graded.

use optotype_base::error::{Error, Result};
use serde_json::json;

use super::checks::run_checks;
use crate::device::{Device, Site};
use crate::schema::task::{Checked, Definition, Step};

#[derive(Clone, Debug)]
pub struct Task {
    pub definition: Definition,
    pub site: Site,
}

impl Task {
    /// Puts the device in the task's starting state. `open` is false when the agent must open the
    /// page itself.
    pub fn prepare(&self, device: &mut dyn Device, open: bool) -> Result<()> {
        let task = &self.definition;
        if !task.reset.is_empty() {
            device.reset(self.site.clone())?;
            self.perform(device, &task.reset)?;
        }
        device.reset(self.site.clone())?;
        // Setup and its checks need the page's origin, so it is opened for them and left again.
        let needs_page = !task.setup.is_empty() || !task.ready.is_empty();
        if let Some(url) = &task.url
            && (open || needs_page)
        {
            self.perform(device, &[Step::Open(url.clone())])?;
        }
        self.perform(device, &task.setup)?;
        self.require_ready(device)?;
        if needs_page && !open {
            self.perform(device, &[Step::Open("about:blank".into())])?;
        }
        device.take_notices();
        Ok(())
    }

    pub fn check(&self, device: &mut dyn Device, answer: &str) -> Result<Vec<Checked>> {
        run_checks(&self.definition.checks, device, answer)
    }

    fn perform(&self, device: &mut dyn Device, steps: &[Step]) -> Result<()> {
        for step in steps {
            let outcome = match step {
                Step::Open(url) => device.open(url)?.map_err(|refusal| refusal.to_string()),
                Step::Script(script) => device.evaluate(script)?.map(drop),
            };
            if let Err(cause) = outcome {
                return Err(Error::Unavailable(format!(
                    "task `{}` could not be set up: {step:?} failed with {cause}",
                    self.definition.id
                )));
            }
        }
        Ok(())
    }

    fn require_ready(&self, device: &mut dyn Device) -> Result<()> {
        let results = run_checks(&self.definition.ready, device, "")?;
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
