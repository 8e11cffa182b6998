//! Runs a plan, or resumes it.

use std::path::PathBuf;
use std::time::Duration;

use optotype_base::error::{Result, reject};
use optotype_base::finding::Finding;

use super::analysis::confirmatory::{
    design_has_changed, files_changed, shortfalls, shortfalls_at_start,
};
use super::analysis::rules::unattainable_rule;
use super::analysis::stopping::{Stop, trials_in_order};
use super::analysis::treatment::Treatments;
use super::analysis::verdict::Verdict;
use super::evidence;
use super::ledger::{attempt_id, log_attempt};
use super::plan::Plan;
use super::plan::loading::{PlanChoice, RunnablePlan};
use super::plan::written::read_plan;
use super::registration::files::read_registration;
use super::registration::{Frozen, Registration, Stamp};
use super::stored::{ExperimentSetup, StoredExperiment, load_experiment};
use super::verdict::{ExperimentResult, rescore};
use super::watch::FileWatch;
use crate::agent::rows::attempts::PlanAttempt;
use crate::agent::rows::episodes::{Episodes, Event};
use crate::agent::rows::evidence::Evidence;
use crate::agent::runner::connector::{Connector, RealConnector};
use crate::agent::runner::own_agent::{CommandRules, prices_of};
use crate::agent::runner::{Agenda, CallRules, ChangedFiles, EarlyStop, PricedArm, TrialRunner};
use crate::agent::task::Task;
use crate::api::forward::Upstream;
use crate::device::DeviceAccess;
use crate::device::pages::LOOPBACK;
use crate::editions::Edition;
use crate::model::cost::Limits;
use crate::options::CostOptions;
use crate::render::progress::note;
use crate::store::destination::{Destination, Resumes, RunSetup};
use crate::store::{EVENTS, Kind, RunFolder};

pub struct ExperimentOptions {
    pub plan: PlanChoice,
    /// Runs without the registration, if there is one.
    pub exploratory: bool,
    pub out: Option<PathBuf>,
    /// A gate goes on with its unfinished run, as any other plan does unasked.
    pub resume: bool,
    pub access: DeviceAccess,
    pub cost: CostOptions,
    /// The API to which the arms' commands are to send their calls through us.
    pub forward: Option<Upstream>,
}

pub fn run(options: &ExperimentOptions) -> Result<ExperimentResult> {
    let connector = RealConnector {
        transport: &options.plan.transport,
        access: &options.access,
    };
    run_with(options, &connector)
}

pub fn run_with(
    options: &ExperimentOptions,
    connector: &dyn Connector,
) -> Result<ExperimentResult> {
    let (destination, setup, tasks) = options.planned()?;
    let starts_a_run = destination.starts_a_run(&setup);
    // A gate is a repeat by design, so it is no attempt at a plan, and leaves the ledger alone.
    let is_an_attempt = !setup.frozen.plan.gates_a_build();
    let may_confirm = is_an_attempt && !setup.is_exploratory();
    let mut warned = Vec::new();
    if is_an_attempt && !may_confirm {
        note("No registration covers this run, so it is exploratory.");
    } else if may_confirm && starts_a_run {
        // Before the slow connecting, while Ctrl-C still leaves no attempt behind.
        let evidence = evidence::gather(&options.plan, &setup)?;
        warned = shortfalls_at_start(&evidence);
        let watch = options.watch(&setup, &evidence);
        warned.extend(watch.and_then(|watch| files_changed(watch())));
        warned.iter().for_each(warn);
    }

    let frozen = &setup.frozen;
    let plan = &frozen.plan;
    let mut runner = options.connect(connector, frozen)?;
    if starts_a_run {
        // A broken task then leaves no folder, and counts as no attempt at the plan.
        runner.check_tasks(&Vec::from_iter(&tasks))?;
    }
    let folder = destination.claim(&setup)?;
    record_start(&options.plan, &folder, &setup)?;
    if may_confirm {
        let stored = load_experiment(&folder)?;
        let evidence = stored.episodes.evidence.as_ref();
        runner.watch = evidence.and_then(|evidence| options.watch(&setup, evidence));
        let mut shortfalls = shortfalls(&stored);
        if let Some(watch) = &runner.watch
            && Verdict::of(&stored).is_resumable
        {
            shortfalls.extend(files_changed(watch()));
            shortfalls.dedup();
        }
        let unsaid = shortfalls.iter().filter(|found| !warned.contains(found));
        unsaid.for_each(warn);
    }

    let treatments = Treatments::of(frozen);
    let primary = plan.primary_comparison();
    let early_stop = EarlyStop {
        stratum: &primary.stratum,
        has_come: &|episodes: &Episodes| Stop::in_run(frozen, episodes).is_some(),
    };
    let agenda = Agenda {
        edition: frozen.edition,
        tasks: &tasks,
        rules: &plan.rules,
        trials: trials_in_order(frozen),
        noise_seed: plan.seed,
        retries: plan.incomplete_pairs.retries(),
        // After one failed treatment check there can be no verdict, so nothing more is spent.
        reason_to_stop: &|episodes, row| treatments.violation(episodes, row),
        early_stop: plan.stop_early.then_some(early_stop),
    };
    runner.run(&folder, &agenda)?;

    if is_an_attempt {
        let ended = load_experiment(&folder)?;
        log_attempt(&options.plan.file, &folder, &setup, Some(&ended))?;
    }
    rescore(folder)
}

/// Writes down the evidence, if no model has answered yet, and then this attempt.
fn record_start(plan: &PlanChoice, folder: &RunFolder, setup: &ExperimentSetup) -> Result<()> {
    let stored = load_experiment(folder)?;
    let _turn = evidence::wait_for_turn(&plan.file);
    let is_unbegun = is_unbegun(&stored);
    if !is_unbegun && design_has_changed(&stored) {
        reject!(
            "the design in {} is not the one that was registered when the run began; \
             restore its run.json from a copy, or give --out another folder",
            folder.path.display()
        );
    }
    let is_a_gate = setup.frozen.plan.gates_a_build();
    if is_a_gate && setup.is_exploratory() {
        return Ok(());
    }
    let episodes = &stored.episodes;
    if is_unbegun || (episodes.evidence.is_some() && episodes.has_only_false_starts()) {
        let mut evidence = Evidence {
            design: stored.design_hash,
            ..evidence::gather(plan, setup)?
        };
        let id = attempt_id(folder)?;
        let is_this_run = |it: &PlanAttempt| it.id == id && it.started == folder.created();
        evidence
            .earlier_attempts
            .retain(|it| !is_a_gate && !is_this_run(it));
        folder.journal(EVENTS)?.append(&Event::Evidence(evidence))?;
    }
    if is_a_gate {
        return Ok(());
    }
    log_attempt(&plan.file, folder, setup, None)
}

fn is_unbegun(run: &StoredExperiment) -> bool {
    let episodes = &run.episodes;
    episodes.evidence.is_none()
        && episodes.starts == 0
        && episodes.rows.is_empty()
        && run.sent.is_empty()
        && run.calls.is_empty()
}

fn warn(shortfall: &Finding) {
    note(&format!("warning: {} {}", shortfall.message, shortfall.fix));
}

impl RunSetup for ExperimentSetup {
    const KIND: Kind = Kind::Experiment;

    fn edition(&self) -> Edition {
        self.frozen.edition
    }

    fn is_finished(&self, folder: &RunFolder) -> Result<bool> {
        Ok(!Verdict::of(&load_experiment(folder)?).is_resumable)
    }
}

impl ExperimentOptions {
    /// Where the run goes, its setup and its tasks: as registered, if a registration covers it.
    pub(super) fn planned(&self) -> Result<(Destination, ExperimentSetup, Vec<Task>)> {
        let mut registration = None;
        if !self.exploratory {
            registration = read_registration(&self.plan.registration_place()?.path)?;
        }
        let stem = self.plan.file.file_stem().unwrap_or_default().display();
        let is_a_gate = self.is_a_gate();
        let is_exploratory = registration.is_none() && !is_a_gate;
        let suffix = if is_exploratory { "-exploratory" } else { "" };
        let mut destination = Destination::new(self.out.as_deref(), &format!("{stem}{suffix}"));
        if is_a_gate {
            destination = destination.resuming(self.gate_resumes()?);
        }
        let RunnablePlan { frozen, tasks } = match &registration {
            Some(registration) => self.registered_plan(registration)?,
            None => self.exploratory_plan(&destination)?,
        };
        frozen.check_arms_differ()?;
        let failing = frozen.plan.decision.iter().filter(|decision| decision.fail);
        if let Some((rule, cause)) = unattainable_rule(&frozen, failing) {
            reject!(
                "no result could meet the rule `{rule}`, so it could never fail a build: {cause}"
            );
        }
        let stamp = registration.map(|registration| registration.stamp);
        Ok((destination, self.setup(frozen, stamp), tasks))
    }

    /// A plan that cannot be read is reported when it is loaded.
    fn is_a_gate(&self) -> bool {
        read_plan(&self.plan.file, Edition::newest()).is_ok_and(|plan| plan.gates_a_build())
    }

    /// Nothing here can tell whether the agent, the app or its data have changed since a gate's
    /// stored trials, so they count only on the user's word. A finished gate never counts again.
    fn gate_resumes(&self) -> Result<Resumes> {
        let resumes_if = |resumes| {
            if resumes {
                Resumes::Latest
            } else {
                Resumes::Nothing
            }
        };
        let Some(out) = self
            .out
            .as_deref()
            .filter(|out| RunFolder::holds_a_run(out))
        else {
            return Ok(resumes_if(self.resume));
        };
        let folder = RunFolder::read(out)?;
        if folder.kind() == Kind::Experiment {
            let stored = Verdict::of(&load_experiment(&folder)?);
            if stored.gates_a_build {
                return Ok(resumes_if(self.resume && stored.is_resumable));
            }
        }
        // Any other run is then refused as a different one, and left where it is.
        Ok(Resumes::Any)
    }

    /// The command line's limits come before the plan's.
    pub(super) fn limits(&self, plan: &Plan) -> Limits {
        Limits {
            max_calls: self.cost.limits.max_calls.or(plan.budget.max_calls),
            max_usd: self.cost.limits.max_usd.or(plan.budget.max_usd),
        }
    }

    fn registered_plan(&self, registration: &Registration) -> Result<RunnablePlan> {
        let registered = registration.frozen()?;
        let today = self.plan.load_like(&registered)?;
        refuse_changes(&registration.changes(&today.frozen)?)?;
        Ok(today.into_registered(registered))
    }

    fn exploratory_plan(&self, destination: &Destination) -> Result<RunnablePlan> {
        // A registered plan that is tried with another model must otherwise be as registered.
        if !self.exploratory
            && let Ok(Some(original)) = read_registration(&self.plan.original_path())
        {
            let today = self.plan.load(original.frozen()?.edition)?;
            refuse_changes(&original.changes_but_for_the_model(&today.frozen)?)?;
            return Ok(today);
        }
        let edition = destination.edition(|stored: &ExperimentSetup| {
            let today = self.plan.load(stored.frozen.edition)?;
            Ok(self.setup(today.frozen, None))
        });
        self.plan.load(edition)
    }

    fn setup(&self, frozen: Frozen, registration: Option<Stamp>) -> ExperimentSetup {
        let file_name = self.plan.file.file_name().unwrap_or_default();
        ExperimentSetup {
            plan: file_name.to_string_lossy().into_owned(),
            registration,
            frozen,
        }
    }

    /// `None` if no commit holds the run, or it runs nothing that could read a file.
    fn watch(&self, setup: &ExperimentSetup, evidence: &Evidence) -> Option<ChangedFiles> {
        let frozen = &setup.frozen;
        let commit = evidence.commit().filter(|_| frozen.runs_commands())?;
        let watch = FileWatch::new(&self.plan.file, &frozen.plan, commit);
        Some(Box::new(move || watch.changed_files()))
    }

    fn connect<'a>(
        &self,
        connector: &'a dyn Connector,
        frozen: &Frozen,
    ) -> Result<TrialRunner<'a>> {
        let plan = &frozen.plan;
        self.check_for_commands(plan)?;
        let limits_of_a_trial = Limits::of_dollars(plan.rules.max_usd);
        let mut arms = Vec::new();
        for (arm, planned) in frozen.arms.iter().zip(&plan.arm) {
            let prices = planned.prices.or(self.cost.prices);
            limits_of_a_trial.check(prices_of(&arm.settings, prices))?;
            arms.push(PricedArm {
                arm: arm.settings.clone(),
                prices,
            });
        }
        let calls = CallRules {
            edition: frozen.edition,
            providers: &self.cost.providers,
            limits: self.limits(plan),
            attempts: self.plan.transport.attempts,
            commands: Some(CommandRules {
                folder: plan.folder.clone(),
                time_limit: Duration::from_secs_f64(plan.rules.max_seconds),
                serve_on: self.access.serve_on.unwrap_or(LOOPBACK),
                forward: self.forward.clone(),
                max_usd: plan.rules.max_usd,
                keeps_screenshots: plan.keep_screenshots,
            }),
        };
        TrialRunner::connect(connector, arms, Some(plan.screen), &calls)
    }

    pub(super) fn check_for_commands(&self, plan: &Plan) -> Result<()> {
        let has_commands = plan.arm.iter().any(|arm| arm.command.is_some());
        let calls_go_unseen = has_commands && self.forward.is_none();
        if calls_go_unseen && self.limits(plan).max_usd.or(plan.rules.max_usd).is_some() {
            reject!(
                "no dollar limit can be kept unless the commands' calls pass through optotype; \
                 give --forward with the API's address, as in --forward https://api.openai.com"
            );
        }
        if calls_go_unseen && plan.keep_screenshots {
            reject!(
                "`keep_screenshots` needs the commands' calls to pass through optotype; \
                 give --forward with the API's address, as in --forward https://api.openai.com"
            );
        }
        if self.forward.is_some() && !has_commands {
            reject!("--forward is for an arm that is a `command`; our own loop takes --base-url");
        }
        Ok(())
    }
}

fn refuse_changes(changes: &[String]) -> Result<()> {
    if !changes.is_empty() {
        reject!(
            "the plan has changed since it was registered:\n  {}\n\
             Undo the change, register again with --amend, or pass --exploratory.",
            changes.join("\n  ")
        );
    }
    Ok(())
}
