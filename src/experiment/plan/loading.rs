//! Loads a plan, and freezes it with all that it refers to.

use std::collections::BTreeMap;
use std::path::PathBuf;

use optotype_base::error::{AtPath, Result, reject};
use serde_json::Value;

use super::Plan;
use super::written::read_plan;
use crate::agent::arm::Arm;
use crate::agent::task::{Task, check_tasks};
use crate::agent::{prompts, task};
use crate::device::mapping::Mapping;
use crate::editions::Edition;
use crate::experiment::examinees;
use crate::experiment::registration::checkout::frozen_files;
use crate::experiment::registration::files::{read_registration, registration_path};
use crate::experiment::registration::{Frozen, FrozenArm};
use crate::model;
use crate::model::Transport;
use crate::model::spec::ModelName;
use crate::options::{ModelChoice, check_transport};

/// A plan's file, and the model to run it with.
pub struct PlanChoice {
    pub file: PathBuf,
    /// Laid over the plan's own model.
    pub model: ModelChoice,
    pub transport: Transport,
}

/// Where a plan's registration is, or would be.
pub struct RegistrationPlace {
    pub path: PathBuf,
    /// Another model is chosen than the plan's, or other settings for it.
    pub is_replication: bool,
    /// That of the plan's own registration, which a replication shares.
    pub original_edition: Option<Edition>,
}

/// A plan with all that it takes to run it.
pub struct RunnablePlan {
    pub frozen: Frozen,
    pub tasks: Vec<Task>,
}

impl PlanChoice {
    pub fn registration_place(&self) -> Result<RegistrationPlace> {
        // A damaged original is reported by whoever needs more of it than its edition.
        let original = read_registration(&self.original_path()).ok().flatten();
        let original_edition = original
            .and_then(|original| original.frozen().ok())
            .map(|frozen| frozen.edition);

        // With no registration of the plan's own, this one would be new.
        let edition = original_edition.unwrap_or_else(Edition::newest);
        let planned = read_plan(&self.file, edition)?.model;
        let chosen = self.model.over(&planned, edition)?;
        let is_replication = chosen != planned;
        Ok(RegistrationPlace {
            path: registration_path(&self.file, is_replication.then_some(&chosen.name)),
            is_replication,
            original_edition,
        })
    }

    /// Where the registration with the plan's own model is, or would be.
    pub fn original_path(&self) -> PathBuf {
        registration_path(&self.file, None)
    }

    /// The plan as its files are today, checked, and completed by `edition`.
    pub fn load(&self, edition: Edition) -> Result<RunnablePlan> {
        let mut plan = read_plan(&self.file, edition)?;
        let mut tasks = Vec::new();
        let load_tasks = if plan.runs_our_loop() {
            task::load
        } else {
            task::load_for_commands
        };
        for name in &plan.tasks {
            tasks.extend(load_tasks(name, &plan.folder, edition)?);
        }
        let planned_arms = plan.arms(edition).at(&self.file)?;
        for arm in &planned_arms {
            check_tasks(arm, &tasks).at(&self.file)?;
        }
        let definitions: Vec<_> = tasks.iter().map(|task| task.definition.clone()).collect();
        plan.check(&definitions).at(&self.file)?;

        let mut arms = self.apply_model(&mut plan, planned_arms, edition)?;
        examinees::check_trials(&definitions, plan.repeats, &arms)?;
        for arm in &mut arms {
            if let ModelName::Examinee(place) = &mut arm.model.name {
                let chosen = self.model.name.as_ref().and_then(ModelName::queue);
                *place = place.of_arm(chosen, &arm.name)?;
            }
        }
        let models: Vec<_> = arms.iter().map(|arm| &arm.model).collect();
        check_transport(&self.transport, &models)?;
        let frozen = Frozen {
            edition,
            arms: self.freeze_arms(arms, &plan, edition)?,
            plan,
            tasks: definitions,
        };
        Ok(RunnablePlan { frozen, tasks })
    }

    /// The same, in a stored design's edition and with its name for the same weights.
    pub fn load_like(&self, stored: &Frozen) -> Result<RunnablePlan> {
        let mut today = self.load(stored.edition)?;
        for (arm, then) in today.frozen.arms.iter_mut().zip(&stored.arms) {
            if let Some(recorded) = &then.weights
                && arm.weights != then.weights
                && model::is_former_revision(&arm.settings.model, &self.transport, recorded)
            {
                arm.weights = then.weights.clone();
            }
        }
        Ok(today)
    }

    /// Puts the chosen model in the plan, and returns the arms that it then has.
    fn apply_model(&self, plan: &mut Plan, before: Vec<Arm>, edition: Edition) -> Result<Vec<Arm>> {
        let chosen = self.model.over(&plan.model, edition)?;
        if chosen == plan.model {
            return Ok(before);
        }
        plan.model = chosen;
        let arms = plan.arms(edition)?;
        if arms == before {
            reject!(
                "every arm of this plan names its own model or command, \
                 so the model flags would change nothing; remove them"
            );
        }
        Ok(arms)
    }

    fn freeze_arms(&self, arms: Vec<Arm>, plan: &Plan, edition: Edition) -> Result<Vec<FrozenArm>> {
        // Weights are slow to hash, and arms often share them.
        let mut weights = BTreeMap::new();
        let mut frozen = Vec::new();
        for arm in arms {
            if let Some(command) = &arm.command {
                frozen.push(FrozenArm {
                    files: frozen_files(&arm, command, &plan.folder)?,
                    delivers: None,
                    mapping: None,
                    weights: None,
                    prompts: Value::Null,
                    settings: arm,
                });
                continue;
            }
            let model_name = arm.model.name.to_string();
            if !weights.contains_key(&model_name) {
                let revision = model::revision(&arm.model, &self.transport)?;
                weights.insert(model_name.clone(), revision);
            }
            frozen.push(FrozenArm {
                delivers: arm.path.map(|path| path.output_size(plan.screen.pixels())),
                mapping: arm.device.mapping.as_ref().map(Mapping::hash),
                weights: weights[&model_name].clone(),
                files: BTreeMap::new(),
                prompts: prompts::frozen(&arm, &plan.rules, edition),
                settings: arm,
            });
        }
        // A gate's arms are the code under test, which each pull request changes.
        if plan.gates_a_build() {
            frozen.iter_mut().for_each(|arm| arm.files.clear());
        }
        Ok(frozen)
    }
}

impl RunnablePlan {
    /// The registered plan, given only what is never stored from this one, which must not differ.
    pub fn into_registered(self, mut registered: Frozen) -> Self {
        registered.plan.folder = self.frozen.plan.folder;
        for (arm, today) in registered.arms.iter_mut().zip(self.frozen.arms) {
            // Commands, addresses and mappings are stored without their keys.
            arm.settings.device = today.settings.device;
            arm.settings.command = today.settings.command;
            // Nor is the folder of an examinee's queue stored.
            arm.settings.model.name = today.settings.model.name;
        }
        Self {
            frozen: registered,
            // Their commands and addresses, too, are stored without keys.
            tasks: self.tasks,
        }
    }
}
