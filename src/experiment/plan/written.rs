//! A plan as its author wrote it, and how an edition's defaults complete it.

use std::path::Path;

use optotype_base::error::{AtPath, Error, Result, reject};
use optotype_base::files::{MEGABYTE, folder_of, read_text};
use optotype_base::format::{PLAN, first_format};
use optotype_chart::screen::Screen;
use serde::Deserialize;
use serde_json::Value;

use super::condition::Claim;
use super::written_path::WrittenPath;
use super::{ArmPlan, Incomplete, Plan, Primary, advice};
use crate::agent::arm::Protocol;
use crate::agent::arm::WrittenRules;
use crate::agent::policy::noise::Noise;
use crate::agent::policy::settings::parse_policies;
use crate::device::command_line::CommandLine;
use crate::device::spec::DeviceSpec;
use crate::editions::Edition;
use crate::model::cost::{Limits, Prices};
use crate::model::spec::{ModelName, ModelSpec};
use crate::stack::pointing::ClickCorrection;

/// What is required is optional here, so that one error can name all that is missing.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenPlan {
    format: Option<u32>,
    hypothesis: Option<String>,
    screen: Option<Screen>,
    #[serde(default)]
    tasks: Vec<String>,
    repeats: Option<usize>,
    seed: Option<u64>,
    alpha: Option<f64>,
    incomplete_pairs: Option<Incomplete>,
    max_excluded: Option<f64>,
    otherwise: Option<String>,
    #[serde(default)]
    stop_early: bool,
    #[serde(default)]
    keep_screenshots: bool,
    #[serde(default)]
    model: ModelSpec,
    #[serde(default, rename = "loop")]
    rules: WrittenRules,
    #[serde(default)]
    budget: Limits,
    #[serde(default)]
    device: DeviceSpec,
    #[serde(default)]
    arm: Vec<WrittenArm>,
    primary: Option<Primary>,
    #[serde(default)]
    gate: Vec<Claim>,
    decision: Option<Vec<Claim>>,
    #[serde(default)]
    prediction: Vec<Claim>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenArm {
    name: String,
    command: Option<CommandLine>,
    folder: Option<String>,
    path: Option<WrittenPath>,
    image: Option<bool>,
    #[serde(default)]
    boxes: bool,
    #[serde(default)]
    screenshot_only: bool,
    model: Option<ModelSpec>,
    protocol: Option<Protocol>,
    #[serde(default)]
    policy: Vec<String>,
    noise: Option<String>,
    calibration: Option<ClickCorrection>,
    prices: Option<Prices>,
    #[serde(default)]
    device: DeviceSpec,
}

/// The plan in a file, with `edition`'s defaults wherever the file is silent. It is not checked.
pub fn read_plan(path: &Path, edition: Edition) -> Result<Plan> {
    let written = parse(&plan_text(path)?).at(path)?;
    written.completed(folder_of(path), edition).at(path)
}

/// The keys that the file itself gives, in lower case.
pub fn read_written_keys(path: &Path) -> Result<Value> {
    PLAN.read_toml(path)
}

fn plan_text(path: &Path) -> Result<String> {
    if !path.exists() {
        reject!(
            "no plan is at {}; name a plan's TOML file, or write one with `optotype experiment init`",
            path.display()
        );
    }
    read_text(path, MEGABYTE)
}

fn parse(text: &str) -> Result<WrittenPlan> {
    PLAN.parse_toml(text).or_else(|cause| {
        let keys: Value = PLAN.parse_toml(text)?;
        let mut lines = vec![cause.to_string()];
        lines.extend(advice::fixes(&keys).iter().map(|fix| format!("Fix: {fix}")));
        Err(Error::Input(lines.join("\n")))
    })
}

impl WrittenPlan {
    fn completed(self, folder: &Path, edition: Edition) -> Result<Plan> {
        let gaps = self.gaps();
        let required = (self.hypothesis, self.incomplete_pairs, self.primary);
        let (hypothesis, incomplete_pairs, primary) = match required {
            (Some(hypothesis), Some(incomplete), Some(primary)) if gaps.is_empty() => {
                (hypothesis, incomplete, primary)
            }
            _ => reject!("{}", gaps.join("\n\n")),
        };
        let defaults = edition.defaults.plan;
        // A command chooses its own model, and a report must not name another.
        let model = if self.arm.iter().all(|arm| arm.command.is_some()) {
            ModelSpec::named(ModelName::None)
        } else {
            self.model
        };
        let arms = self.arm.into_iter().map(|arm| arm.completed(edition));
        Ok(Plan {
            format: self.format.unwrap_or(first_format()),
            hypothesis,
            screen: self.screen.unwrap_or(edition.default_screen()),
            tasks: self.tasks,
            repeats: self.repeats.unwrap_or(defaults.repeats),
            seed: self.seed.unwrap_or(defaults.seed),
            alpha: self.alpha.unwrap_or(defaults.alpha),
            incomplete_pairs,
            max_excluded: self.max_excluded.unwrap_or(defaults.max_excluded),
            otherwise: self.otherwise.unwrap_or(defaults.otherwise.into()),
            stop_early: self.stop_early,
            keep_screenshots: self.keep_screenshots,
            model: model.checked(edition)?,
            rules: self.rules.completed(edition),
            budget: self.budget,
            device: self.device,
            folder: folder.into(),
            arm: arms.collect::<Result<_>>()?,
            primary,
            gate: self.gate,
            decision: self.decision.unwrap_or_default(),
            prediction: self.prediction,
        })
    }

    /// A paragraph for each required part that is missing, with lines that would supply it.
    fn gaps(&self) -> Vec<String> {
        let mut gaps = Vec::new();
        let mut add = |part: &str, place: &str, example: &str| {
            gaps.push(format!(
                "The plan has no {part}. Add this {place}:\n\n{example}"
            ));
        };
        let top = "at the top of the file";
        let end = "at the end of the file";
        if self.hypothesis.is_none() {
            add("`hypothesis`", top, advice::HYPOTHESIS);
        }
        if self.tasks.is_empty() {
            add("`tasks`", top, advice::TASKS);
        }
        if self.incomplete_pairs.is_none() {
            add("`incomplete_pairs`", top, advice::INCOMPLETE_PAIRS);
        }
        if self.arm.is_empty() {
            add("arms", end, advice::ARMS);
        }
        let arms = self.arms_for_examples();
        if self.primary.is_none() {
            add("primary comparison", end, &advice::primary(arms));
        }
        let rule = "decision rule, so no result could count for or against it";
        match &self.decision {
            None => add(rule, end, &advice::decisions(arms)),
            Some(decisions) if decisions.iter().all(|claim| claim.when.is_empty()) => {
                let place = format!("{end}, and delete the empty `decision`");
                add(rule, &place, &advice::decisions(arms));
            }
            Some(_) => {}
        }
        gaps
    }

    /// The primary's if they are sound, and otherwise the first two.
    fn arms_for_examples(&self) -> [&str; 2] {
        let is_an_arm = |name: &String| self.arm.iter().any(|arm| arm.name == *name);
        if let Some(Primary { arms: [a, b], .. }) = &self.primary
            && a != b
            && is_an_arm(a)
            && is_an_arm(b)
        {
            return [a, b];
        }
        match &self.arm[..] {
            [first, second, ..] => [&first.name, &second.name],
            [only] => [&only.name, advice::ARM_NAMES[1]],
            [] => advice::ARM_NAMES,
        }
    }
}

impl WrittenArm {
    fn completed(self, edition: Edition) -> Result<ArmPlan> {
        let noise = self.noise.map(|text| Noise::parse(&text, edition));
        if self.folder.is_some() && self.command.is_none() {
            reject!(
                "arm `{}` has a `folder`, and no `command` to run in it; remove it",
                self.name
            );
        }
        let path = self.path.map(|path| path.completed(edition));
        Ok(ArmPlan {
            name: self.name,
            command: self.command,
            folder: self.folder,
            path: path.transpose()?,
            image: self.image,
            boxes: self.boxes,
            screenshot_only: self.screenshot_only,
            model: self.model,
            protocol: self.protocol,
            policy: parse_policies(&self.policy, edition)?,
            noise: noise.transpose()?,
            calibration: self.calibration,
            prices: self.prices,
            device: self.device,
        })
    }
}
