//! What is left of a plan's run, and what that would take. Nothing is sent or written.

use std::collections::HashMap;

use optotype_base::error::Result;
use optotype_base::finding::Finding;
use optotype_base::geom::Size;
use serde::Serialize;

use super::analysis::power::{PlanPower, TestPower};
use super::analysis::stopping::Stop;
use super::analysis::verdict::{Standing, Verdict};
use super::estimate::TrialShape;
use super::registration::Frozen;
use super::run::ExperimentOptions;
use super::stored::load_experiment;
use crate::agent::rows::episodes::{Slot, TrialRow};
use crate::agent::runner::own_agent::prices_of;
use crate::agent::task::definition::Definition;
use crate::model::cost::Limits;
use crate::model::estimate::{BudgetOutlook, Estimate, Pace};
use crate::model::spec::ModelName;
use crate::model::spending::spent;
use crate::model::volume::{Volume, predict_image};

/// All but `trials_done` is of what is left. Retries are not counted.
#[derive(Serialize)]
pub struct DryRun {
    pub dry_run: bool,
    pub exploratory: bool,
    /// The folder of the run that would be resumed.
    pub resumes: Option<String>,
    pub trials: usize,
    pub trials_done: usize,
    /// Usually every trial takes all its steps, with short replies. At the most, every reply and
    /// element table is as long as it can be.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// These four are `None` until each arm has finished a trial.
    pub seconds: Option<f64>,
    pub seconds_range: Option<[f64; 2]>,
    pub calls_at_this_pace: Option<f64>,
    pub usd_at_this_pace: Option<f64>,
    /// The sum of the trials' time limits.
    pub seconds_allowed: f64,
    /// `None` if the run has no limits.
    pub budget: Option<BudgetOutlook>,
    /// Of the whole run, if it may stop early. The other figures suppose that it does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop_early: Option<TestPower>,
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
    #[serde(skip)]
    estimate: Estimate,
    #[serde(skip)]
    pace: Option<Pace>,
}

pub fn dry_run(options: &ExperimentOptions) -> Result<DryRun> {
    let (destination, setup, _) = options.planned()?;
    options.check_for_commands(&setup.frozen.plan)?;
    let frozen = &setup.frozen;
    let plan = &frozen.plan;
    let folder = destination.resumed(&setup)?;
    let stored = folder.as_ref().map(load_experiment).transpose()?;
    let spent = folder.as_ref().map(spent).transpose()?.unwrap_or_default();
    // A run can end with trials to spare, as when a treatment check fails.
    let has_ended = stored
        .as_ref()
        .is_some_and(|run| Verdict::of(run).status == Standing::NoVerdict);
    let episodes = stored.map(|run| run.episodes).unwrap_or_default();
    let stop = Stop::in_run(frozen, &episodes);
    let is_open = |task: &&Definition| stop.iter().all(|stop| stop.stratum != task.stratum);
    let open = Vec::from_iter(frozen.tasks.iter().filter(|_| !has_ended).filter(is_open));
    let settled = episodes.all_final(plan.incomplete_pairs.retries());
    let arms =
        (0..frozen.arms.len()).map(|index| arm_work(frozen, index, &open, &settled, options));
    let arms: Vec<ArmWork> = arms.collect::<Result<_>>()?;

    let estimate = Estimate::sum(arms.iter().map(|arm| arm.estimate));
    let pace = arms
        .iter()
        .try_fold(Pace::OF_NO_TRIALS, |sum, arm| Some(sum.and(arm.pace?)));
    let trials = arms.iter().map(|arm| arm.trials).sum();
    let power = PlanPower::of(frozen);
    Ok(DryRun {
        dry_run: true,
        exploratory: setup.is_exploratory() && !plan.gates_a_build(),
        resumes: folder.map(|folder| folder.path.to_string_lossy().into_owned()),
        trials,
        trials_done: settled.len(),
        estimate,
        seconds: pace.map(|pace| pace.seconds),
        seconds_range: pace.map(|pace| pace.seconds_range),
        calls_at_this_pace: pace.map(|pace| pace.calls),
        usd_at_this_pace: pace.and_then(|pace| pace.usd),
        seconds_allowed: trials as f64 * plan.rules.max_seconds,
        budget: estimate.outlook(options.limits(plan), &spent),
        stop_early: power.primary.filter(|_| plan.stop_early && stop.is_none()),
        arms,
        findings: power.findings,
    })
}

/// What one arm has left of these tasks.
fn arm_work(
    frozen: &Frozen,
    index: usize,
    open: &[&Definition],
    settled: &HashMap<Slot<'_>, &TrialRow>,
    options: &ExperimentOptions,
) -> Result<ArmWork> {
    let plan = &frozen.plan;
    let arm = &frozen.arms[index];
    let settings = &arm.settings;
    let given_prices = plan.arm[index].prices.or(options.cost.prices);
    let is_command = settings.command.is_some();
    let prices = prices_of(settings, given_prices);
    Limits::of_dollars(plan.rules.max_usd).check(prices)?;
    options.limits(plan).check(prices)?;
    // Nothing says beforehand what a command will send.
    let prices = prices.filter(|_| !is_command);
    let rule = options.cost.providers.for_model(&settings.model)?;

    let mut trials = 0;
    let mut tasks = Vec::new();
    for task in open {
        let slots = (0..plan.repeats).map(|repeat| Slot {
            task: &task.id,
            repeat,
            arm: &settings.name,
        });
        let left = slots.filter(|slot| !settled.contains_key(slot)).count();
        let cases = match is_command {
            true => [Volume::of_call(0, 0); 3],
            false => TrialShape::of(frozen, arm, task, rule.as_ref()).volumes(),
        };
        trials += left;
        let of_a_trial = Estimate::of(cases, &settings.model.name, prices);
        tasks.push(of_a_trial.repeated(left, plan.rules.max_usd));
    }

    let mut finished = Vec::new();
    for TrialRow { arm, trial, .. } in settled.values() {
        if *arm == settings.name && !trial.outcome.is_error() {
            finished.push(Pace::of_one(
                trial.replies().count(),
                trial.seconds(),
                trial.usd(),
            ));
        }
    }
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
        estimate: Estimate::sum(tasks),
        pace: Pace::ahead(&finished, trials),
    })
}
