//! An experiment's plan, format 1: what is run, and how it will be judged.

use std::collections::BTreeSet;
use std::path::PathBuf;

use optotype_base::error::{Result, reject};
use optotype_base::keywords;
use optotype_chart::screen::Screen;
use optotype_image::ImagePath;
use serde::{Deserialize, Serialize};

use super::condition::{Claim, Comparison, Endpoint, Form};
use super::pointing::ClickCorrection;
use super::task::Definition;
use crate::editions::Edition;
use crate::schema::arm::{Arm, LoopRules, Protocol};
use crate::schema::cost::{Limits, Prices};
use crate::schema::device::DeviceSpec;
use crate::schema::model::ModelSpec;
use crate::schema::noise::Noise;
use crate::schema::policy::PolicySpec;

pub const MOST_PAIRS: usize = 5000;

keywords! {
    /// What becomes of a pair when one of its trials ends in a transport or device error.
    pub enum Incomplete {
        Exclude = "exclude",
        /// The trial is run once more; a second error excludes the pair.
        Retry = "retry",
    }
}

impl Incomplete {
    pub fn retries(self) -> usize {
        usize::from(self == Self::Retry)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub format: u32,
    pub hypothesis: String,
    pub screen: Screen,
    /// Built-in suites, or files beside the plan.
    pub tasks: Vec<String>,
    pub repeats: usize,
    pub seed: u64,
    pub alpha: f64,
    pub incomplete_pairs: Incomplete,
    /// With a larger share of pairs excluded, the run is inconclusive.
    pub max_excluded: f64,
    /// The verdict when no decision holds.
    pub otherwise: String,
    pub model: ModelSpec,
    #[serde(rename = "loop")]
    pub rules: LoopRules,
    pub budget: Limits,
    #[serde(default, skip_serializing_if = "DeviceSpec::is_default")]
    pub device: DeviceSpec,
    #[serde(skip)]
    pub folder: PathBuf,
    pub arm: Vec<ArmPlan>,
    pub primary: Primary,
    pub gate: Vec<Claim>,
    pub decision: Vec<Claim>,
    pub prediction: Vec<Claim>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArmPlan {
    pub name: String,
    pub path: Option<ImagePath>,
    pub image: Option<bool>,
    #[serde(default)]
    pub boxes: bool,
    pub model: Option<ModelSpec>,
    pub protocol: Option<Protocol>,
    #[serde(default)]
    pub policy: Vec<PolicySpec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<Noise>,
    pub calibration: Option<ClickCorrection>,
    pub prices: Option<Prices>,
    #[serde(default, skip_serializing_if = "DeviceSpec::is_default")]
    pub device: DeviceSpec,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Primary {
    #[serde(default)]
    pub endpoint: Endpoint,
    pub arms: [String; 2],
    /// May be left out when the tasks have only one.
    pub stratum: Option<String>,
    /// The pass rates that the plan's power is stated for.
    pub expected_rates: Option<[f64; 2]>,
    /// The share of pairs that are expected to disagree by chance, for the power of an equivalence rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected_flips: Option<f64>,
}

impl Plan {
    /// Refuses a plan that could not be run or judged, and names the primary stratum if only one is possible.
    pub fn check(&mut self, tasks: &[Definition]) -> Result<()> {
        self.rules.validate()?;
        if let Some(twice) = repeated(tasks.iter().map(|task| &task.id))
            .or(repeated(self.arm.iter().map(|arm| &arm.name)))
        {
            reject!("`{twice}` names two tasks or two arms; rename one");
        }
        if !(2..=8).contains(&self.arm.len())
            || !(1..=MOST_PAIRS).contains(&tasks.len().saturating_mul(self.repeats))
            || self.decision.is_empty()
        {
            reject!(
                "a plan needs 2 to 8 arms, 1 to {MOST_PAIRS} pairs (tasks x repeats), and a [[decision]]"
            );
        }
        let mut shares = self
            .primary
            .expected_rates
            .into_iter()
            .flatten()
            .chain([self.max_excluded])
            .chain(self.primary.expected_flips);
        if !(1e-9..=0.5).contains(&self.alpha) || shares.any(|share| !(0.0..=1.0).contains(&share))
        {
            reject!(
                "`alpha` must be above 0 and at most 0.5; `max_excluded` and what is `expected` are shares from 0 to 1"
            );
        }
        let strata: BTreeSet<&String> = tasks.iter().map(|task| &task.stratum).collect();
        if self.primary.stratum.is_none() && strata.len() == 1 {
            self.primary.stratum = strata.first().map(|&only| only.clone());
        }
        let primary = self.primary_comparison();
        let mut named = vec![(primary.arms.to_vec(), primary.stratum.clone())];
        for claim in self.claims() {
            named.extend(claim.subjects(&primary)?);
        }
        let list = |names: Vec<&String>| names.into_iter().cloned().collect::<Vec<_>>().join(", ");
        for (arms, stratum) in named {
            if !strata.contains(&stratum) {
                reject!(
                    "`{stratum}` is not a stratum of the tasks; set `stratum` to one of: {}",
                    list(strata.into_iter().collect())
                );
            }
            if let Some(wrong) = arms
                .iter()
                .find(|&name| self.arm.iter().all(|arm| arm.name != *name))
                .or(repeated(arms.iter()))
            {
                reject!(
                    "`{wrong}` is not an arm, or is compared with itself; the arms are: {}",
                    list(self.arm.iter().map(|arm| &arm.name).collect())
                );
            }
        }
        Ok(())
    }

    pub fn arms(&self, edition: Edition) -> Result<Vec<Arm>> {
        let resolve = |written: &ArmPlan| {
            if written.path.is_some() == (written.image == Some(false)) {
                reject!(
                    "arm `{}` needs either a path, as in path = {{ max_edge = 512 }}, or image = false",
                    written.name
                );
            }
            let mut device = written.device.over(&self.device);
            device.folder = (!device.is_default()).then(|| self.folder.clone());
            let arm = Arm {
                device: device.resolved(edition)?,
                name: written.name.clone(),
                path: written.path,
                boxes: written.boxes,
                model: written
                    .model
                    .clone()
                    .unwrap_or_else(|| self.model.clone())
                    .checked(edition)?,
                protocol: written.protocol,
                policy: written.policy.clone(),
                noise: written.noise.clone(),
                calibration: written.calibration,
            };
            arm.validate().map(|()| arm)
        };
        self.arm.iter().map(resolve).collect()
    }

    fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.gate
            .iter()
            .chain(&self.decision)
            .chain(&self.prediction)
    }

    pub fn primary_comparison(&self) -> Comparison {
        Comparison {
            arms: self.primary.arms.clone(),
            stratum: self.primary.stratum.clone().unwrap_or_default(),
            endpoint: self.primary.endpoint,
        }
    }

    pub fn forms(&self) -> impl Iterator<Item = Form<'_>> {
        self.claims()
            .flat_map(|claim| &claim.when)
            .filter_map(|condition| condition.form(&self.primary_comparison()))
    }

    /// The registered tests, primary first. Holm's correction is over these.
    pub fn tests(&self) -> Vec<Comparison> {
        let mut tests = vec![self.primary_comparison()];
        for form in self.forms() {
            match form {
                Form::Better(test) if !tests.iter().any(|known| known.is_same_test(&test)) => {
                    tests.push(test)
                }
                _ => {}
            }
        }
        tests
    }
}

fn repeated<'a>(mut names: impl Iterator<Item = &'a String>) -> Option<&'a String> {
    let mut seen = BTreeSet::new();
    names.find(|&name| !seen.insert(name))
}
