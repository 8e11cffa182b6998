//! Freezes a plan before it is run.

use std::path::PathBuf;

use optotype_base::error::{Result, reject};

use super::analysis::power::PlanPower;
use super::analysis::rules::unattainable_rule;
use super::defaults::{FilledTable, filled_defaults};
use super::plan::loading::{PlanChoice, RegistrationPlace};
use super::registration::files::{read_registration, write_registration};
use super::registration::{Frozen, Registration, Stamp};
use crate::editions::Edition;
use crate::model::spec::ModelName;
use crate::render::progress::note;

pub struct RegisterOptions {
    pub plan: PlanChoice,
    /// Replaces the registration of a plan that has changed.
    pub amend: bool,
}

pub struct RegisterResult {
    pub plan_file: PathBuf,
    pub registration_file: PathBuf,
    pub stamp: Stamp,
    pub edition: Edition,
    pub model: ModelName,
    pub gates_a_build: bool,
    pub power: PlanPower,
    pub defaults: Vec<FilledTable>,
}

pub fn register(options: &RegisterOptions) -> Result<RegisterResult> {
    let place = options.plan.registration_place()?;
    let existing = read_registration(&place.path)?;
    let today = match &existing {
        Some(existing) if !options.amend => options.plan.load_like(&existing.frozen()?)?,
        _ => options.plan.load(edition_of_new_registration(&place))?,
    };
    let frozen = today.frozen;
    frozen.check_arms_differ()?;
    let power = PlanPower::of(&frozen);
    let defaults = filled_defaults(&options.plan, &frozen, &power)?;

    let registration = match existing {
        Some(existing) if existing.changes(&frozen)?.is_empty() => existing,
        outdated => write_new(options, &place, &frozen, outdated)?,
    };
    Ok(RegisterResult {
        plan_file: options.plan.file.clone(),
        registration_file: place.path,
        stamp: registration.stamp,
        edition: frozen.edition,
        power,
        defaults,
        gates_a_build: frozen.plan.gates_a_build(),
        model: frozen.plan.model.name,
    })
}

/// A replication differs from its original in the model alone.
fn edition_of_new_registration(place: &RegistrationPlace) -> Edition {
    match place.original_edition {
        Some(edition) if place.is_replication => edition,
        _ => Edition::newest(),
    }
}

fn write_new(
    options: &RegisterOptions,
    place: &RegistrationPlace,
    frozen: &Frozen,
    outdated: Option<Registration>,
) -> Result<Registration> {
    let replicates = if place.is_replication {
        original_hash(&options.plan, frozen)?
    } else {
        None
    };
    if let Some(outdated) = &outdated
        && !options.amend
    {
        reject!(
            "{} registers this plan as it was ({}); undo the change, or pass --amend",
            place.path.display(),
            outdated.changes(frozen)?.join("; ")
        );
    }
    // A replication has to keep the rules of its original.
    if replicates.is_none()
        && let Some((rule, cause)) = unattainable_rule(frozen, frozen.plan.claims())
    {
        reject!("no result could meet the rule `{rule}`: {cause}");
    }
    let registration = Registration::new(frozen, replicates, outdated);
    write_registration(&place.path, &registration)?;
    Ok(registration)
}

/// The hash of the registration that a replication repeats, if the plan has one.
fn original_hash(plan: &PlanChoice, replication: &Frozen) -> Result<Option<String>> {
    let Some(original) = read_registration(&plan.original_path())? else {
        note("The plan has no registration of its own, so this one replicates nothing.");
        return Ok(None);
    };
    let changes = original.changes_but_for_the_model(replication)?;
    if !changes.is_empty() {
        reject!(
            "the plan has changed since it was registered ({}), \
             so this is no replication; undo the change",
            changes.join("; ")
        );
    }
    Ok(Some(original.stamp.hash))
}
