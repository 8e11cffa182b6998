//! What it means for a verdict that examinees met one site in several tasks.

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::finding::{Finding, finding};

use crate::agent::rows::episodes::Episodes;
use crate::experiment::examinees::on_shared_sites;
use crate::experiment::registration::Frozen;

finding! {
    /// Examinees met one site in several tasks, and so grew familiar with it. The arms are equally
    /// familiar if they met the tasks in one order, which only a trial that is run again later upsets.
    /// See [tasks on one site](exam-queue.md#tasks-on-one-site).
    FamiliarSite(tasks: usize, in_one_order: bool) = "familiar_site", Note at Analysis;
    let order = match in_one_order {
        true => "Every arm met them in the same order, so the arms had equal chances to learn it",
        false => "Errors made the arms meet them in different orders, so one may have known it better",
    };
    message("{tasks} tasks share a site, which an examinee remembers. {order}.");
    fix("Read the result as of agents that learn as they go: one that starts each task afresh may \
         do worse, and the tests take no account of what one trial taught the next.");
}

pub fn familiar_site(frozen: &Frozen, episodes: &Episodes) -> Option<Finding> {
    let mut arms = frozen.arms.iter();
    if !arms.any(|arm| arm.settings.model.is_examinee()) {
        return None;
    }
    let shared = BTreeSet::from_iter(on_shared_sites(&frozen.tasks).map(|task| &*task.id));
    let mut met_by_arm = BTreeMap::<&str, Vec<&str>>::new();
    for row in &episodes.rows {
        let met = met_by_arm.entry(&row.arm).or_default();
        let task = row.task.as_str();
        if shared.contains(task) && !row.trial.steps.is_empty() && !met.contains(&task) {
            met.push(task);
        }
    }
    // In a run that stopped, one arm may be a task ahead.
    let longest = met_by_arm.values().max_by_key(|met| met.len())?;
    let in_one_order = met_by_arm.values().all(|met| longest.starts_with(met));
    (!shared.is_empty()).then(|| FamiliarSite(shared.len(), in_one_order).raise())
}
