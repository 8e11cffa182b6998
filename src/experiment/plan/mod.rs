//! An experiment's plan: what is run, and how it will be judged.

mod advice;
mod arm;
pub mod condition;
pub mod loading;
pub mod written;
mod written_path;

use std::collections::BTreeSet;
use std::path::PathBuf;

use optotype_base::error::{Result, reject};
use optotype_base::keywords;
use optotype_chart::screen::Screen;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::arm::ArmPlan;
use self::arm::check_paths_reach_commands;
use self::condition::{Claim, Comparison, Form};
use crate::agent::arm::{Arm, LoopRules};
use crate::agent::endpoints::Endpoint;
use crate::agent::task::definition::Definition;
use crate::device::spec::DeviceSpec;
use crate::editions::Edition;
use crate::model::cost::Limits;
use crate::model::spec::ModelSpec;

pub const MOST_PAIRS: usize = 5000;
const MOST_ARMS: usize = 8;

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
    /// The run ends once its primary test has decided, or cannot.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stop_early: bool,
    /// The run folder keeps the screenshots that commands send, and the replies to them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_screenshots: bool,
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
pub struct Primary {
    #[serde(default)]
    pub endpoint: Endpoint,
    pub arms: [String; 2],
    /// May be left out when the tasks have only one.
    pub stratum: Option<String>,
    /// The pass rates that the plan's power is stated for.
    pub expected_rates: Option<[f64; 2]>,
    /// The share of pairs expected to disagree by chance, for the power of an equivalence rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected_flips: Option<f64>,
}

impl Plan {
    /// Refuses a plan that could not be run or judged, and names the primary stratum if only one
    /// is possible.
    pub fn check(&mut self, tasks: &[Definition]) -> Result<()> {
        self.rules.validate()?;
        let task_ids = tasks.iter().map(|task| &task.id);
        if let Some(twice) = repeated(task_ids).or(repeated(self.arm_names())) {
            reject!("`{twice}` names two tasks or two arms; rename one");
        }
        self.check_size(tasks.len())?;
        self.check_shares()?;
        if self.stop_early && !self.primary.endpoint.is_yes_or_no() {
            reject!(
                "`stop_early` needs a primary endpoint that is yes or no, such as `passed`, and \
                 `{}` is an amount; remove `stop_early`, or test the amount in a decision",
                self.primary.endpoint
            );
        }
        if let Some(claim) = self.gate.iter().chain(&self.prediction).find(|it| it.fail) {
            reject!(
                "`{}` has `fail`, which only a [[decision]] takes; remove it. \
                 A [[gate]] that does not hold gives exit status 1 already",
                claim.name
            );
        }

        let strata: BTreeSet<&String> = tasks.iter().map(|task| &task.stratum).collect();
        if self.primary.stratum.is_none() {
            let first = strata.first().expect("the size is checked");
            if strata.len() > 1 {
                reject!(
                    "the tasks are in several strata ({}), and a verdict never pools them; \
                     name the one that decides under [primary], as in stratum = {}",
                    listed(strata.iter().copied()),
                    json!(first)
                );
            }
            self.primary.stratum = Some(first.to_string());
        }
        let primary = self.primary_comparison();
        let mut subjects = vec![(primary.arms.to_vec(), primary.stratum.clone())];
        for claim in self.claims() {
            subjects.extend(claim.subjects(&primary)?);
        }
        for (arms, stratum) in subjects {
            if !strata.contains(&stratum) {
                reject!(
                    "`{stratum}` is not a stratum of the tasks; set `stratum` to one of: {}",
                    listed(strata.into_iter())
                );
            }
            self.check_compared_arms(&arms)?;
        }
        self.claims()
            .try_for_each(|claim| claim.check_first_tasks(&primary, tasks))
    }

    fn check_size(&self, tasks: usize) -> Result<()> {
        if !(2..=MOST_ARMS).contains(&self.arm.len()) {
            reject!(
                "a plan needs 2 to {MOST_ARMS} arms, and this has {}; \
                 give each setting an [[arm]] of its own",
                self.arm.len()
            );
        }
        if !(1..=MOST_PAIRS).contains(&tasks.saturating_mul(self.repeats)) {
            reject!(
                "a plan needs 1 to {MOST_PAIRS} pairs (tasks x repeats), and this has {tasks} x {}; \
                 change `tasks` or `repeats`",
                self.repeats
            );
        }
        Ok(())
    }

    fn check_shares(&self) -> Result<()> {
        if !(1e-9..=0.5).contains(&self.alpha) {
            reject!("`alpha` must be above 0 and at most 0.5, as in alpha = 0.05");
        }
        let mut shares = vec![("max_excluded", self.max_excluded)];
        let rates = self.primary.expected_rates.into_iter().flatten();
        shares.extend(rates.map(|rate| ("expected_rates", rate)));
        let flips = self.primary.expected_flips;
        shares.extend(flips.map(|share| ("expected_flips", share)));
        for (key, share) in shares {
            if !(0.0..=1.0).contains(&share) {
                reject!("`{key}` takes shares from 0 to 1, not {share}; write 20% as 0.2");
            }
        }
        Ok(())
    }

    fn check_compared_arms(&self, compared: &[String]) -> Result<()> {
        let arms = listed(self.arm_names());
        let unknown = compared
            .iter()
            .find(|&name| self.arm_names().all(|known| known != name));
        if let Some(unknown) = unknown {
            reject!(
                "`{unknown}` is not an arm; in [primary] and in each `when`, use one of: {arms}"
            );
        }
        if let Some(twice) = repeated(compared.iter()) {
            reject!("`{twice}` is compared with itself; name two of: {arms}");
        }
        Ok(())
    }

    fn arm_names(&self) -> impl Iterator<Item = &String> {
        self.arm.iter().map(|arm| &arm.name)
    }

    /// Each arm, with the plan's own model and device wherever it names none.
    pub fn arms(&self, edition: Edition) -> Result<Vec<Arm>> {
        let arms = self.arm.iter().map(|arm| self.resolve(arm, edition));
        let arms = arms.collect::<Result<Vec<Arm>>>()?;
        check_paths_reach_commands(&arms)?;
        Ok(arms)
    }

    /// Whether a verdict can fail a build. Such a plan is run again for every change.
    pub fn gates_a_build(&self) -> bool {
        self.decision.iter().any(|decision| decision.fail)
    }

    /// Whether any arm is our own loop, and not a command.
    pub fn runs_our_loop(&self) -> bool {
        self.arm.iter().any(|arm| arm.command.is_none())
    }

    fn resolve(&self, planned: &ArmPlan, edition: Edition) -> Result<Arm> {
        if let Some(command) = &planned.command {
            return planned.as_command(command);
        }
        let sends_image = planned.image.unwrap_or(true);
        if planned.path.is_some() != sends_image {
            reject!(
                "arm `{}` needs either a path, as in path = {{ max_edge = 512 }}, or image = false",
                planned.name
            );
        }
        let mut device = planned.device.over(&self.device);
        if !device.is_default() {
            device.folder = Some(self.folder.clone());
        }
        let model = planned.model.as_ref().unwrap_or(&self.model);
        let arm = Arm {
            device: device.resolved(edition)?,
            name: planned.name.clone(),
            command: None,
            folder: None,
            path: planned.path,
            sends_no_image: false,
            boxes: planned.boxes,
            screenshot_only: planned.screenshot_only,
            model: model.clone().checked(edition)?,
            protocol: planned.protocol,
            policy: planned.policy.clone(),
            noise: planned.noise.clone(),
            calibration: planned.calibration,
        };
        arm.validate()?;
        Ok(arm)
    }

    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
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

    /// Only the primary test holds at any stop. Any other waits for the last task.
    pub fn tests_sequentially(&self, comparison: &Comparison) -> bool {
        self.stop_early && comparison.is_same_test(&self.primary_comparison())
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
            if let Form::Better(test) | Form::BetterBy(test, _) = form
                && !tests.iter().any(|known| known.is_same_test(&test))
            {
                tests.push(test);
            }
        }
        tests
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let names: Vec<&str> = names.map(String::as_str).collect();
    names.join(", ")
}

fn repeated<'a>(mut names: impl Iterator<Item = &'a String>) -> Option<&'a String> {
    let mut seen = BTreeSet::new();
    names.find(|&name| !seen.insert(name))
}
