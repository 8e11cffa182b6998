//! Which tasks one examinee can be set, given that it remembers each.

use optotype_base::error::{Result, reject};

use crate::agent::arm::Arm;
use crate::agent::task::definition::Definition;

/// Refuses trials of which one could give another away to an examinee.
pub fn check_trials(tasks: &[Definition], repeats: usize, arms: &[Arm]) -> Result<()> {
    let examinees = Vec::from_iter(arms.iter().filter(|arm| arm.model.is_examinee()));
    if examinees.is_empty() {
        return Ok(());
    }
    if repeats > 1 {
        reject!(
            "an examinee would remember a task when it is repeated; \
             set repeats = 1, and add tasks"
        );
    }
    let all_read_text = examinees.iter().all(|arm| !arm.screenshot_only);
    for (index, task) in tasks.iter().enumerate() {
        for other in &tasks[..index] {
            if let Some((shared, fix)) = giveaway(task, other, all_read_text) {
                reject!(
                    "tasks `{}` and `{}` {shared}, which an examinee would remember; \
                     {fix}, or use a model behind an API",
                    other.id,
                    task.id
                );
            }
        }
    }
    if examinees.len() < arms.len()
        && let Some(task) = on_shared_sites(tasks).next()
    {
        reject!(
            "task `{}` shares its site with another, so an examinee would come to know it and \
             the other arms would not; give every arm an examinee, or each task its own pages",
            task.id
        );
    }
    Ok(())
}

/// What two tasks share that would give one of them away, and the fix.
fn giveaway(
    one: &Definition,
    other: &Definition,
    reads_text: bool,
) -> Option<(&'static str, &'static str)> {
    let mut answers = one.pixels_only.iter();
    if answers.any(|it| other.pixels_only.contains(it)) {
        Some(("have the same answer", "give each its own"))
    } else if !share_a_site(one, other) || (reads_text && are_probe_and_control(one, other)) {
        None
    } else if has_answer_to_read(one) || has_answer_to_read(other) {
        Some((
            "are on the same site, and one may show the other's answer",
            "give a task that is graded on its answer pages of its own",
        ))
    } else if app_kind(one).is_some_and(|kind| Some(kind) == app_kind(other)) {
        Some(("are solved by the same steps", "set instances = 1"))
    } else if one.instruction == other.instruction || one.checks == other.checks {
        Some(("have the same goal on the same site", "keep one of them"))
    } else {
        None
    }
}

/// The tasks whose site an examinee may know from another.
pub fn on_shared_sites(tasks: &[Definition]) -> impl Iterator<Item = &Definition> {
    tasks.iter().filter(|task| {
        let mut others = tasks.iter().filter(|other| other.id != task.id);
        others.any(|other| share_a_site(task, other) && !are_probe_and_control(task, other))
    })
}

fn has_answer_to_read(task: &Definition) -> bool {
    !task.pixels_only.is_empty() || task.checks.iter().any(|check| !check.reads_device())
}

/// Of the built-in app, whose ids end in the number of the instance.
fn app_kind(task: &Definition) -> Option<&str> {
    let (kind, _) = task.id.rsplit_once('.')?;
    task.pages.contains_key("app").then_some(kind)
}

fn are_probe_and_control(one: &Definition, other: &Definition) -> bool {
    is_text_control(one, other) || is_text_control(other, one)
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
