//! Loads a plan, and freezes it with all that it refers to.

use std::collections::BTreeMap;
use std::path::Path;

use optotype_base::error::{AtPath, Result};

use crate::agent::prompts;
use crate::editions::Edition;
use crate::model::{self, Transport};
use crate::schema::plan::Plan;
use crate::schema::registration::{Frozen, FrozenArm};
use crate::schema::written_plan::read_plan;
use crate::task::{self, Task, check_tasks};

/// The plan, checked, and its tasks.
pub fn load(path: &Path, edition: Edition) -> Result<(Plan, Vec<Task>)> {
    let mut plan = read_plan(path, edition)?;
    let mut tasks = Vec::new();
    for name in &plan.tasks {
        tasks.extend(task::load(name, &plan.folder, edition)?);
    }
    for arm in plan.arms(edition).at(path)? {
        check_tasks(&arm, &tasks).at(path)?;
    }
    let definitions: Vec<_> = tasks.iter().map(|task| task.definition.clone()).collect();
    plan.check(&definitions).at(path)?;
    Ok((plan, tasks))
}

pub fn freeze(
    plan: Plan,
    tasks: &[Task],
    transport: &Transport,
    edition: Edition,
) -> Result<Frozen> {
    let mut weights = BTreeMap::new();
    let mut arms = Vec::new();
    for settings in plan.arms(edition)? {
        let name = settings.model.name.to_string();
        if !weights.contains_key(&name) {
            weights.insert(name.clone(), model::revision(&settings.model, transport)?);
        }
        let delivers = settings
            .path
            .map(|path| path.output_size(plan.screen.pixels()));
        arms.push(FrozenArm {
            delivers,
            mapping: settings
                .device
                .mapping
                .as_ref()
                .map(|mapping| mapping.hash()),
            weights: weights[&name].clone(),
            prompts: prompts::frozen(&settings, &plan.rules, edition),
            settings,
        });
    }
    Ok(Frozen {
        edition,
        plan,
        arms,
        tasks: tasks.iter().map(|task| task.definition.clone()).collect(),
    })
}
