//! Registrations, format 1: a plan frozen with all that it refers to, and the ledger of attempts at it.

use std::path::{Path, PathBuf};

use optotype_base::error::{AtPath, Result, reject};
use optotype_base::files::{MEGABYTE, read_text, sha256, write_whole};
use optotype_base::format::REGISTRATION;
use optotype_base::geom::Size;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::editions::Edition;
use crate::schema::arm::Arm;
use crate::schema::changes::differences;
use crate::schema::condition::Endpoint;
use crate::schema::model::ModelName;
use crate::schema::plan::Plan;
use crate::schema::task::Definition;
use crate::schema::time::now;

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
}

impl Frozen {
    /// Those that a verdict describes.
    pub fn endpoints(&self) -> &'static [Endpoint] {
        let alters_loop = self
            .arms
            .iter()
            .any(|arm| !arm.settings.policy.is_empty() || arm.settings.noise.is_some());
        if alters_loop {
            &Endpoint::ALL
        } else {
            &Endpoint::ALL[..Endpoint::OF_ANY_PLAN]
        }
    }

    pub fn hash(&self) -> String {
        hash_of(&json!(self))
    }

    /// Arms whose size limits differ and yet deliver the same thing.
    pub fn identical_arms(&self) -> Option<[&str; 2]> {
        let effective = |arm: &FrozenArm| {
            let path = arm.settings.path.map(|path| path.without_size_limits());
            (
                arm.delivers,
                Arm {
                    name: String::new(),
                    path,
                    ..arm.settings.clone()
                },
            )
        };
        let mut pairs = self
            .arms
            .iter()
            .enumerate()
            .flat_map(|(index, one)| self.arms[..index].iter().map(move |other| [other, one]));
        let same = pairs
            .find(|[a, b]| a.settings.path != b.settings.path && effective(a) == effective(b))?;
        Some(same.map(|arm| arm.settings.name.as_str()))
    }
}

fn hash_of(frozen: &Value) -> String {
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
    /// Beside the plan; `replica` is the model of a replication.
    pub fn path(plan: &Path, replica: Option<&ModelName>) -> PathBuf {
        let slug = |model: &ModelName| {
            model
                .to_string()
                .replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-")
                + "."
        };
        plan.with_extension(format!(
            "{}registration.json",
            replica.map(slug).unwrap_or_default()
        ))
    }

    pub fn new(frozen: &Frozen, replicates: Option<String>, amends: Option<Self>) -> Self {
        let supersedes = amends
            .map(|old| [old.stamp.supersedes, vec![old.stamp.hash]].concat())
            .unwrap_or_default();
        Self {
            format: REGISTRATION.version(),
            stamp: Stamp {
                hash: frozen.hash(),
                registered: now(),
                replicates,
                supersedes,
            },
            frozen: json!(frozen),
        }
    }

    pub fn read(path: &Path) -> Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let mut json: Value =
            serde_json::from_str(&read_text(path, 64 * MEGABYTE)?).unwrap_or_default();
        REGISTRATION.upgrade(&mut json).at(path)?;
        match serde_json::from_value::<Self>(json) {
            Ok(registration) if hash_of(&registration.frozen) == registration.stamp.hash => {
                Ok(Some(registration))
            }
            _ => reject!(
                "{} is damaged, or was edited after it was made; restore it from version control",
                path.display()
            ),
        }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        write_whole(path, format!("{:#}\n", json!(self)).as_bytes())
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
        let design = |frozen: &Frozen| json!({"plan": Plan { model: Default::default(), ..frozen.plan.clone() }, "tasks": frozen.tasks});
        Ok(differences(&design(&self.frozen()?), &design(now)))
    }
}

/// One line of the ledger beside a plan. A run writes one when it starts and one when it ends; the later counts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlanAttempt {
    pub format: u32,
    pub id: String,
    pub started: String,
    /// The run folder's own name.
    pub run: String,
    pub plan_hash: String,
    pub model: ModelName,
    pub exploratory: bool,
    /// `None` for a run that was interrupted or is still going.
    pub outcome: Option<String>,
}

impl PlanAttempt {
    pub fn ledger(plan: &Path) -> PathBuf {
        plan.with_extension("attempts.jsonl")
    }
}
