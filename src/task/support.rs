//! Whether an arm can set up and grade a task.

use optotype_base::error::{Result, reject};

use super::Task;
use crate::device::Site;
use crate::schema::arm::Arm;
use crate::schema::device::Capture;
use crate::schema::task::Check;

/// Refuses, before anything is run, a task that this arm could not set up or grade.
pub fn check_tasks(arm: &Arm, tasks: &[Task]) -> Result<()> {
    let is_elsewhere = |task: &&Task| {
        matches!(task.site, Site::Empty) && (task.definition.needs_scripts() || arm.covers_pages())
    };
    if let Some(task) = tasks
        .iter()
        .find(is_elsewhere)
        .filter(|_| arm.device.capture() != Capture::Chromium)
    {
        reject!(
            "task `{}` would read or script a page that optotype does not serve, which only its own Chromium can; give the task a `site`, or check only the answer",
            task.definition.id
        );
    }
    let reads_device = |task: &Task| task.definition.checks.iter().any(Check::reads_device);
    if arm.policy.iter().any(|spec| spec.by_device) && !tasks.iter().any(reads_device) {
        reject!(
            "verify-stop:by=device needs a task with a check on the page; add one, or use verify-stop:by=model"
        );
    }
    Ok(())
}
