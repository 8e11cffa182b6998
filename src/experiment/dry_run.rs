//! What is left of a plan's run, and what that would take. Nothing is sent or written.

use std::collections::HashMap;

use optotype_base::error::Result;
use optotype_base::finding::Finding;
use optotype_base::geom::Size;
use optotype_base::keywords;
use serde::Serialize;

use super::analysis::power::PlanPower;
use super::analysis::verdict::{Standing, Verdict};
use super::estimate::{Pace, TrialShape};
use super::registration::Frozen;
use super::run::ExperimentOptions;
use crate::agent::rows::episodes::{Episodes, Slot, TrialRow};
use crate::agent::rows::loading::load_episodes;
use crate::experiment::stored::ExperimentSetup;
use crate::experiment::stored::load_experiment;
use crate::model::Caller;
use crate::model::cost::Limits;
use crate::model::spec::ModelName;
use crate::model::spending::{Spent, spent};
use crate::model::volume::{Volume, predict_image};
use crate::options::CostOptions;
use crate::store::destination::Destination;

keywords! {
    /// Whether the run's limits on calls and dollars let it finish.
    pub enum BudgetOutlook {
        Enough = "enough",
        MayRunOut = "may run out",
        TooSmall = "too small",
    }
}

/// All but `trials_done` is of what is left. Retries are not counted.
#[derive(Serialize)]
pub struct DryRun {
    pub dry_run: bool,
    pub exploratory: bool,
    /// The folder of the run that would be resumed.
    pub resumes: Option<String>,
    pub trials: usize,
    pub trials_done: usize,
    /// This, the tokens and `usd` are for every trial taking all its steps, with short replies.
    pub calls: u64,
    pub calls_range: [u64; 2],
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// `None` when an arm's price is unknown.
    pub usd: Option<f64>,
    /// If every reply and element table were as long as it can be.
    pub usd_at_most: Option<f64>,
    pub usd_range: Option<[f64; 2]>,
    /// These four are `None` until each arm has finished a trial.
    pub seconds: Option<f64>,
    pub seconds_range: Option<[f64; 2]>,
    pub calls_at_this_pace: Option<f64>,
    pub usd_at_this_pace: Option<f64>,
    /// The sum of the trials' time limits.
    pub seconds_allowed: f64,
    /// `None` if the run has no limits.
    pub budget: Option<BudgetOutlook>,
    pub arms: Vec<ArmWork>,
    pub findings: Vec<Finding>,
}

/// What is left for one arm.
#[derive(Serialize)]
pub struct ArmWork {
    pub name: String,
    pub model: ModelName,
    pub trials: usize,
    pub sent: Option<Size>,
    pub image_tokens: Option<u64>,
    /// `None` when no rule is known, and image tokens are a rough guess.
    pub provider_rule: Option<String>,
    pub screenshot_only: bool,
    /// It counts as one call a trial, and its tokens and cost are not known.
    pub is_command: bool,
    /// As in [`TrialShape::volumes`].
    #[serde(skip)]
    volumes: [Volume; 3],
    #[serde(skip)]
    usd: Option<[f64; 3]>,
    #[serde(skip)]
    pace: Option<Pace>,
}

/// What earlier starts of the run have done.
#[derive(Default)]
struct SoFar {
    folder: Option<String>,
    episodes: Episodes,
    spent: Spent,
    /// A run can end with trials to spare, as when a treatment check fails.
    has_ended: bool,
}

pub fn dry_run(options: &ExperimentOptions) -> Result<DryRun> {
    let name = options.folder_name(options.registration()?.is_some());
    let destination = Destination {
        out: options.out.as_deref(),
        name: &name,
    };
    let setup = planned_setup(options, &destination)?;
    options.check_for_commands(&setup.frozen.plan)?;
    let so_far = SoFar::at(&destination, &setup)?;
    DryRun::of(&setup, &so_far, &options.cost)
}

fn planned_setup(
    options: &ExperimentOptions,
    destination: &Destination<'_>,
) -> Result<ExperimentSetup> {
    let registration = options.registration()?;
    let plan = match &registration {
        Some(registration) => options.registered_plan(registration)?,
        None => options.exploratory_plan(destination)?,
    };
    plan.frozen.check_arms_differ()?;
    let stamp = registration.map(|registration| registration.stamp);
    Ok(options.setup(plan.frozen, stamp))
}

impl SoFar {
    fn at(destination: &Destination<'_>, setup: &ExperimentSetup) -> Result<Self> {
        let Some(folder) = destination.resumed(setup)? else {
            return Ok(Self::default());
        };
        Ok(Self {
            folder: Some(folder.path.to_string_lossy().into_owned()),
            episodes: load_episodes(&folder)?,
            spent: spent(&folder)?,
            has_ended: Verdict::of(&load_experiment(&folder)?).status == Standing::NoVerdict,
        })
    }
}

impl DryRun {
    fn of(setup: &ExperimentSetup, so_far: &SoFar, cost: &CostOptions) -> Result<Self> {
        let frozen = &setup.frozen;
        let plan = &frozen.plan;
        let settled = so_far.episodes.all_final(plan.incomplete_pairs.retries());
        let workload = Workload {
            frozen,
            cost,
            limits: Limits {
                max_calls: cost.limits.max_calls.or(plan.budget.max_calls),
                max_usd: cost.limits.max_usd.or(plan.budget.max_usd),
            },
            settled: &settled,
            has_ended: so_far.has_ended,
        };
        let arms = (0..frozen.arms.len()).map(|index| workload.of_arm(index));
        let arms: Vec<ArmWork> = arms.collect::<Result<_>>()?;

        let mut least = Volume::default();
        let mut all_steps = Volume::default();
        let mut pace = Some(Pace::OF_NO_TRIALS);
        for arm in &arms {
            least += arm.volumes[0];
            all_steps += arm.volumes[1];
            pace = pace.zip(arm.pace).map(|(sum, more)| sum.and(more));
        }
        let total_usd = |case: usize| arms.iter().map(|arm| Some(arm.usd?[case])).sum();
        let [usd_at_least, usd, usd_at_most]: [Option<f64>; 3] = [0, 1, 2].map(total_usd);
        let usd_range = usd_at_least.zip(usd_at_most).map(<[f64; 2]>::from);
        let calls_range = [least.calls, all_steps.calls];
        let trials = arms.iter().map(|arm| arm.trials).sum();
        Ok(Self {
            dry_run: true,
            exploratory: setup.is_exploratory(),
            resumes: so_far.folder.clone(),
            trials,
            trials_done: settled.len(),
            calls: all_steps.calls,
            calls_range,
            input_tokens: all_steps.input_tokens,
            output_tokens: all_steps.output_tokens,
            usd,
            usd_at_most,
            usd_range,
            seconds: pace.map(|pace| pace.seconds),
            seconds_range: pace.map(|pace| pace.seconds_range),
            calls_at_this_pace: pace.map(|pace| pace.calls),
            usd_at_this_pace: pace.and_then(|pace| pace.usd),
            seconds_allowed: trials as f64 * plan.rules.max_seconds,
            budget: budget_outlook(workload.limits, &so_far.spent, calls_range, usd_range),
            arms,
            findings: PlanPower::of(frozen).findings,
        })
    }
}

/// All that decides what an arm has left.
struct Workload<'a> {
    frozen: &'a Frozen,
    cost: &'a CostOptions,
    limits: Limits,
    settled: &'a HashMap<Slot<'a>, &'a TrialRow>,
    has_ended: bool,
}

impl Workload<'_> {
    fn of_arm(&self, index: usize) -> Result<ArmWork> {
        let plan = &self.frozen.plan;
        let arm = &self.frozen.arms[index];
        let settings = &arm.settings;
        let given_prices = plan.arm[index].prices.or(self.cost.prices);
        let is_command = settings.command.is_some();
        let prices = match is_command {
            true => None,
            false => Caller::prices_for(&settings.model, given_prices),
        };
        let limits_of_a_trial = Limits {
            max_calls: None,
            max_usd: plan.rules.max_usd,
        };
        limits_of_a_trial.check(prices)?;
        self.limits.check(prices)?;
        let prices = prices.map(|prices| prices.expected_for(&settings.model.name));
        let rule = self.cost.providers.for_model(&settings.model)?;

        let mut trials = 0;
        let mut volumes = [Volume::default(); 3];
        let mut usd = [0.0; 3];
        for task in &self.frozen.tasks {
            let left = self.repeats_left(&task.id, &settings.name);
            let cases = match is_command {
                true => [Volume::of_call(0, 0); 3],
                false => TrialShape::of(self.frozen, arm, task, rule.as_ref()).volumes(),
            };
            trials += left;
            for (case, of_a_trial) in cases.into_iter().enumerate() {
                let uncapped = of_a_trial.usd(prices).unwrap_or(0.0);
                volumes[case] += of_a_trial.times(left);
                usd[case] += uncapped.min(plan.rules.max_usd.unwrap_or(uncapped)) * left as f64;
            }
        }

        let finished = self.settled.values().filter(|row| row.arm == settings.name);
        let mut finished: Vec<_> = finished.map(|row| &row.trial).collect();
        finished.retain(|trial| !trial.outcome.is_error());
        let image = arm.delivers.map(|size| predict_image(size, rule.as_ref()));
        Ok(ArmWork {
            name: settings.name.clone(),
            model: settings.model.name.clone(),
            trials,
            sent: arm.delivers,
            image_tokens: image.map(|predicted| predicted.tokens),
            provider_rule: rule.map(|rule| rule.name),
            screenshot_only: settings.screenshot_only,
            is_command,
            volumes,
            usd: prices.map(|_| usd),
            pace: Pace::of(&finished, trials),
        })
    }

    fn repeats_left(&self, task: &str, arm: &str) -> usize {
        if self.has_ended {
            return 0;
        }
        let slots = (0..self.frozen.plan.repeats).map(|repeat| Slot { task, repeat, arm });
        slots
            .filter(|slot| !self.settled.contains_key(slot))
            .count()
    }
}

fn budget_outlook(
    limits: Limits,
    spent: &Spent,
    calls_range: [u64; 2],
    usd_range: Option<[f64; 2]>,
) -> Option<BudgetOutlook> {
    let outlook = |left: f64, [least, most]: [f64; 2]| {
        if left >= most {
            BudgetOutlook::Enough
        } else if left >= least {
            BudgetOutlook::MayRunOut
        } else {
            BudgetOutlook::TooSmall
        }
    };
    let of_calls = limits.max_calls.map(|limit| {
        let left = limit.saturating_sub(spent.calls);
        outlook(left as f64, calls_range.map(|calls| calls as f64))
    });
    let limit_and_range = limits.max_usd.zip(usd_range);
    let of_usd = limit_and_range.map(|(limit, range)| outlook((limit - spent.usd).max(0.0), range));
    of_calls.max(of_usd)
}
