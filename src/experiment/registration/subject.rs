//! What an experiment is an attempt at: its tasks, arms and model, whatever they are called.

use optotype_base::files::sha256;
use serde_json::{Value, json};

use super::{Frozen, FrozenArm};
use crate::agent::task::definition::Definition;
use crate::secrets::redacted_setup;

impl Frozen {
    /// The same for any two plans that give the same tasks to the same arms. Names, order, seeds,
    /// limits and the ways of grading and deciding are not in it, since whoever has seen one run's
    /// replies knows how to choose those.
    ///
    /// Ledgers store it, so it must never change for a plan that an earlier release could run.
    pub fn subject(&self) -> String {
        self.subject_with(redacted_setup)
    }

    /// What a ledger holds for this plan if a login in its addresses was not known for one then.
    pub fn subject_with_logins(&self) -> String {
        self.subject_with(Value::clone)
    }

    fn subject_with(&self, as_stored: fn(&Value) -> Value) -> String {
        let tasks = self
            .tasks
            .iter()
            .map(|task| as_stored(&task_as_given(task)));
        let arms = self.arms.iter().map(|arm| as_stored(&arm_as_treated(arm)));
        sha256(json!([as_set(tasks), as_set(arms)]).to_string())
    }
}

fn task_as_given(task: &Definition) -> Value {
    let mut given = json!(task);
    for key in [
        "id",
        "stratum",
        "ready",
        "checks",
        "pixels_only",
        "command_seconds",
        "files",
    ] {
        given[key] = Value::Null;
    }
    given
}

fn arm_as_treated(arm: &FrozenArm) -> Value {
    let settings = &arm.settings;
    let mut treated = json!(settings);
    treated["name"] = Value::Null;
    treated["protocol"] = json!(settings.protocol());
    treated["model"]["max_tokens"] = Value::Null;
    // A mapping is known by its hash, and not by its file's name.
    treated["device"] = json!(settings.device);
    treated["device"]["capture"] = json!(settings.device.capture());
    treated["device"]["mcp"] = Value::Null;
    treated["device"]["mapping"] = json!(arm.mapping);
    if !arm.files.is_empty() {
        treated["files"] = json!(arm.files);
    }
    treated
}

fn as_set(members: impl Iterator<Item = Value>) -> Vec<String> {
    let mut texts: Vec<String> = members.map(canonical).collect();
    texts.sort();
    texts.dedup();
    texts
}

fn canonical(mut member: Value) -> String {
    drop_nulls(&mut member);
    member.sort_all_objects();
    member.to_string()
}

/// A setting that a later release adds is then the same, when unset, as one that does not exist.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
