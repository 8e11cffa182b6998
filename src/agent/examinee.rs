//! What the loop cannot measure on an examinee, which forgets nothing.

use optotype_base::error::{Result, reject};

use super::policy::settings::{PolicyName, PolicySpec};
use super::task::definition::Definition;

pub fn check_policies(policies: &[PolicySpec]) -> Result<()> {
    use PolicyName::*;
    for policy in policies {
        let need = match policy.name {
            Notice | Budget => continue,
            VerifyStop if policy.by_device => continue,
            Rollback | R3 | Reset | SelectiveReset => "edits the history",
            VerifyStop | Subgoal => "asks in a conversation of its own",
        };
        reject!(
            "the policy {} {need}, and an examinee cannot forget; \
             remove it, or use a model behind an API",
            policy.name
        );
    }
    Ok(())
}

/// Refuses trials of which one could help with another. `reads_text` is whether the arm is sent
/// the element table.
pub fn check_trials(tasks: &[Definition], repeats: usize, reads_text: bool) -> Result<()> {
    if repeats > 1 {
        reject!(
            "an examinee would remember a task when it is repeated; \
             set repeats = 1, and add tasks"
        );
    }
    for (index, task) in tasks.iter().enumerate() {
        for other in &tasks[..index] {
            let is_control = is_text_control(task, other) || is_text_control(other, task);
            let shared = if task
                .pixels_only
                .iter()
                .any(|it| other.pixels_only.contains(it))
            {
                "have the same answer"
            } else if share_a_site(task, other) && !(is_control && reads_text) {
                "are on the same site"
            } else {
                continue;
            };
            reject!(
                "tasks `{}` and `{}` {shared}, which an examinee would remember; \
                 give each task its own pages and answer, or use a model behind an API",
                other.id,
                task.id
            );
        }
    }
    Ok(())
}

fn share_a_site(one: &Definition, other: &Definition) -> bool {
    let origin = |task: &Definition| {
        let url = reqwest::Url::parse(task.url.as_deref()?).ok()?;
        Some(url.origin().ascii_serialization())
    };
    one.pages == other.pages && (!one.pages.is_empty() || origin(one) == origin(other))
}

/// A probe's control has its answer in the text that it is sent, so memory adds nothing. Strata
/// run in order, so it must come after the picture task, to which it would give a second look.
fn is_text_control(control: &Definition, picture: &Definition) -> bool {
    control.pages.contains_key("probe")
        && control.pixels_only.is_empty()
        && control.stratum > picture.stratum
}
