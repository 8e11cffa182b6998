//! Whether an arm can set up and grade a task.

use optotype_base::error::{Result, reject};

use super::definition::{Check, Step};
use super::runnable::Task;
use crate::agent::arm::Arm;
use crate::device::Site;
use crate::device::command_line::CommandLine;
use crate::device::spec::Capture;

/// Refuses, before anything is run, a task that this arm could not set up or grade.
pub fn check_tasks(arm: &Arm, tasks: &[Task]) -> Result<()> {
    if let Some(command) = &arm.command {
        return tasks
            .iter()
            .try_for_each(|task| check_for_command(command, task));
    }
    if arm.device.capture() != Capture::Chromium
        && let Some(task) = tasks.iter().find(|task| scripts_a_foreign_page(arm, task))
    {
        reject!(
            "task `{}` would read or script a page that optotype does not serve, which only its \
             own Chromium can; give the task a `site`, or check the answer or by a `command`",
            task.definition.id
        );
    }
    let verifies_by_device = arm.policy.iter().any(|spec| spec.by_device);
    let mut checks = tasks.iter().flat_map(|task| &task.definition.checks);
    if verifies_by_device && !checks.any(Check::reads_device) {
        reject!(
            "verify-stop:by=device needs a task with a check on the page or the app; add one, \
             or use verify-stop:by=model"
        );
    }
    Ok(())
}

fn scripts_a_foreign_page(arm: &Arm, task: &Task) -> bool {
    let is_foreign = matches!(task.site, Site::Empty);
    is_foreign && (task.definition.needs_scripts() || arm.covers_pages())
}

/// The command has its own browser, which only a page that we serve can reach into.
fn check_for_command(command: &CommandLine, task: &Task) -> Result<()> {
    let definition = &task.definition;
    let id = &definition.id;
    let is_served = !matches!(task.site, Site::Empty);
    if command.mentions("url") && definition.url.is_none() {
        reject!(
            "an arm's command uses {{url}}, and task `{id}` has none; give it a `url` or `site`"
        );
    }
    if definition.resets_in_browser() || definition.setup.iter().any(Step::opens) {
        reject!(
            "task `{id}` has a `reset` that needs a browser, or opens a page in its `setup`, which \
             cannot be done in a command's browser; write reset = [{{ command = [\"...\"] }}]"
        );
    }
    if definition.needs_scripts() && !is_served {
        reject!(
            "task `{id}` would read or script a page that optotype does not serve, in a command's \
             browser; give the task a `site`, or check the answer or by a `command`"
        );
    }
    if definition.needs_scripts() && !command.mentions("url") && !command.mentions("instruction") {
        reject!("task `{id}` is graded on its page, and an arm's command is not told its {{url}}");
    }
    Ok(())
}
