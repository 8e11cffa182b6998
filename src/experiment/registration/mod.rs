//! Registrations: a plan frozen with all that it refers to, and the attempts at it.

pub mod checkout;
pub mod files;
mod subject;

use std::collections::{BTreeMap, BTreeSet};

use optotype_base::error::{Result, reject};
use optotype_base::files::sha256;
use optotype_base::format::REGISTRATION;
use optotype_base::geom::Size;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::plan::Plan;
use crate::agent::arm::Arm;
use crate::agent::endpoints::Endpoint;
use crate::agent::task::definition::Definition;
use crate::editions::Edition;
use crate::secrets::redacted_setup;
use crate::store::changes::differences;
use crate::store::time::now;

/// All that can change an experiment's result. Comments, spacing and line ends are not in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frozen {
    pub edition: Edition,
    pub plan: Plan,
    pub arms: Vec<FrozenArm>,
    pub tasks: Vec<Definition>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FrozenArm {
    pub settings: Arm,
    /// The size that every image of this arm must have.
    pub delivers: Option<Size>,
    /// The hash of an embedded model's weights. A hosted model is pinned only by its name.
    pub weights: Option<String>,
    pub prompts: Value,
    /// The hash of its server's mapping.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mapping: Option<String>,
    /// The hashes of the scripts that its command names, and the state of another working tree.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
}

impl Frozen {
    /// Those that a verdict describes.
    pub fn endpoints(&self) -> &'static [Endpoint] {
        let mut arms = self.arms.iter().map(|arm| &arm.settings);
        if arms.any(|arm| !arm.policy.is_empty() || arm.noise.is_some()) {
            &Endpoint::ALL
        } else {
            &Endpoint::ALL[..Endpoint::OF_ANY_PLAN]
        }
    }

    /// Whether a trial runs a program of the user's: an agent, a server, or a device's or a task's
    /// command.
    pub fn runs_commands(&self) -> bool {
        if self.tasks.iter().any(Definition::has_commands) {
            return true;
        }
        self.arms.iter().map(|arm| &arm.settings).any(|arm| {
            let device = &arm.device;
            let commands = [
                &arm.command,
                &device.setup,
                &device.open,
                &device.screenshot,
            ];
            device.mcp.is_some() || commands.iter().any(|command| command.is_some())
        })
    }

    pub fn strata(&self) -> BTreeSet<&str> {
        self.tasks.iter().map(|task| &*task.stratum).collect()
    }

    pub fn tasks_in(&self, stratum: &str) -> usize {
        let tasks = self.tasks.iter();
        tasks.filter(|task| task.stratum == stratum).count()
    }

    pub fn hash(&self) -> String {
        hash_of(&json!(self))
    }

    /// Arms whose size limits differ and yet deliver the same thing.
    pub fn identical_arms(&self) -> Option<[&str; 2]> {
        for (index, arm) in self.arms.iter().enumerate() {
            for earlier in &self.arms[..index] {
                if earlier.differs_only_by_idle_limits(arm) {
                    return Some([&earlier.settings.name, &arm.settings.name]);
                }
            }
        }
        None
    }

    pub fn check_arms_differ(&self) -> Result<()> {
        if let Some([a, b]) = self.identical_arms() {
            reject!(
                "arms {a} and {b} would deliver the same image on this screen; change a size limit"
            );
        }
        Ok(())
    }

    /// This, with `other`'s model and all that follows from it.
    fn with_model_of(mut self, other: &Self) -> Self {
        self.plan.model = other.plan.model.clone();
        let arms = self.arms.iter_mut().zip(&other.arms);
        for ((arm, other), planned) in arms.zip(&self.plan.arm) {
            // An arm that names its own model keeps it in a replication.
            if planned.model.is_none() {
                arm.take_model_of(other);
            }
        }
        self
    }
}

impl FrozenArm {
    fn differs_only_by_idle_limits(&self, other: &Self) -> bool {
        self.settings.command.is_none()
            && self.settings.path != other.settings.path
            && self.delivers == other.delivers
            && self.without_name_or_limits() == other.without_name_or_limits()
    }

    fn without_name_or_limits(&self) -> Arm {
        Arm {
            name: String::new(),
            path: self.settings.path.map(|path| path.without_size_limits()),
            ..self.settings.clone()
        }
    }

    fn take_model_of(&mut self, other: &Self) {
        // The model reaches the prompts only through its usual protocol.
        if self.settings.protocol() != other.settings.protocol() {
            self.prompts = other.prompts.clone();
        }
        self.settings.model = other.settings.model.clone();
        self.weights = other.weights.clone();
    }
}

/// Of a design as it is stored.
pub fn hash_of(frozen: &Value) -> String {
    let mut sorted = frozen.clone();
    // Format 1 named no edition, and its hashes must hold once it is migrated.
    if let Some(fields) = sorted.as_object_mut()
        && fields.get("edition").is_some_and(|number| number == 1)
    {
        fields.remove("edition");
    }
    sorted.sort_all_objects();
    sha256(sorted.to_string())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Registration {
    format: u32,
    #[serde(flatten)]
    pub stamp: Stamp,
    frozen: Value,
}

/// What a run keeps of its registration.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stamp {
    pub hash: String,
    pub registered: String,
    /// The registration that this one repeats with another model.
    pub replicates: Option<String>,
    /// Earlier registrations of the same file, which this one amends.
    pub supersedes: Vec<String>,
}

impl Registration {
    pub fn new(frozen: &Frozen, replicates: Option<String>, amends: Option<Self>) -> Self {
        let mut supersedes = Vec::new();
        if let Some(amended) = amends {
            supersedes = amended.stamp.supersedes;
            supersedes.push(amended.stamp.hash);
        }
        let frozen = redacted_setup(&json!(frozen));
        Self {
            format: REGISTRATION.version(),
            stamp: Stamp {
                hash: hash_of(&frozen),
                registered: now(),
                replicates,
                supersedes,
            },
            frozen,
        }
    }

    /// Whether it holds what was hashed when it was made.
    pub fn is_intact(&self) -> bool {
        hash_of(&self.frozen) == self.stamp.hash
    }

    /// What was frozen, in today's types, so that a field added since then counts as its default.
    pub fn frozen(&self) -> Result<Frozen> {
        Frozen::deserialize(&self.frozen)
            .or_else(|cause| reject!("the registration cannot be read ({cause}); upgrade optotype"))
    }

    pub fn changes(&self, now: &Frozen) -> Result<Vec<String>> {
        Ok(differences(&json!(self.frozen()?), &json!(now)))
    }

    /// Changes other than the model, for a replication of this registration.
    pub fn changes_but_for_the_model(&self, now: &Frozen) -> Result<Vec<String>> {
        self.changes(&now.clone().with_model_of(&self.frozen()?))
    }
}
