//! Whether an arm can set up and grade a task.

use optotype_base::error::{Result, reject};

use super::runnable::Task;
use crate::device::Site;
use crate::schema::arm::Arm;
use crate::schema::device::Capture;
use crate::schema::task::Check;

/// Refuses, before anything is run, a task that this arm could not set up or grade.
pub fn check_tasks(arm: &Arm, tasks: &[Task]) -> Result<()> {
    if arm.device.capture() != Capture::Chromium
        && let Some(task) = tasks.iter().find(|task| scripts_a_foreign_page(arm, task))
    {
        reject!(
            "task `{}` would read or script a page that optotype does not serve, which only its \
             own Chromium can; give the task a `site`, or check only the answer",
            task.definition.id
        );
    }
    let verifies_by_device = arm.policy.iter().any(|spec| spec.by_device);
    let mut checks = tasks.iter().flat_map(|task| &task.definition.checks);
    if verifies_by_device && !checks.any(Check::reads_device) {
        reject!(
            "verify-stop:by=device needs a task with a check on the page; add one, \
             or use verify-stop:by=model"
        );
    }
    Ok(())
}

fn scripts_a_foreign_page(arm: &Arm, task: &Task) -> bool {
    let is_foreign = matches!(task.site, Site::Empty);
    is_foreign && (task.definition.needs_scripts() || arm.covers_pages())
}
