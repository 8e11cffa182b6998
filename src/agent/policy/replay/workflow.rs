//! The `replay` workflow: asks a model again from recorded stuck states, under each policy, and
//! acts on nothing.

use std::path::{Path, PathBuf};

use optotype_base::error::{Result, reject};

use super::analysis::ReplayScores;
use super::request::{first_stuck_step, request_at};
use super::rows::{Event, Sample, Setup, State};
use crate::agent::action_in;
use crate::agent::arm::Arm;
use crate::agent::policy::settings::{PolicyName, PolicySpec, parse_policies};
use crate::agent::rows::episodes::{Design, TrialRow};
use crate::agent::rows::loading::{load_design, load_episodes};
use crate::agent::tools::action::Action;
use crate::editions::Edition;
use crate::model;
use crate::model::reply::Reply;
use crate::model::spec::ModelSpec;
use crate::model::spending::Account;
use crate::model::{CallError, Caller, Model, Request, Transport};
use crate::options::{CostOptions, check_transport};
use crate::render::progress::Progress;
use crate::store::destination::{Destination, RunSetup};
use crate::store::{EVENTS, Kind, RunFolder, TRIALS};

/// Those that change only what is sent, and so need no device.
const REPLAYABLE: [PolicyName; 4] = [
    PolicyName::Notice,
    PolicyName::SelectiveReset,
    PolicyName::Reset,
    PolicyName::R3,
];

pub struct ReplayOptions {
    /// A run of `agent` or `experiment`.
    pub source: PathBuf,
    /// Each as in `r3:after=3`.
    pub policies: Vec<String>,
    /// Calls for each state and policy.
    pub samples: usize,
    pub out: Option<PathBuf>,
    pub transport: Transport,
    pub cost: CostOptions,
}

pub struct ReplayResult {
    pub folder: RunFolder,
    pub scores: ReplayScores,
}

pub fn run(options: &ReplayOptions) -> Result<ReplayResult> {
    let source = RecordedRun::read(&options.source)?;
    let edition = source.design.edition;
    let setup = Setup {
        edition,
        source: source.folder.created().into(),
        policies: replayable_policies(&options.policies, edition)?,
        states: source.stuck_states()?,
        samples: options.samples,
    };
    if setup.states.is_empty() {
        reject!(
            "no trial of {} made the same call twice to no effect and went on, \
             so there is nothing to replay",
            options.source.display()
        );
    }
    let models = connect_models(&setup, options)?;
    let folder = Destination::new(options.out.as_deref(), "replay").claim(&setup)?;
    if let Some(reason) = take_missing_samples(&folder, &setup, &source, &models, options)? {
        folder.journal(EVENTS)?.append(&Event::Halt { reason })?;
    }
    rescore(folder)
}

/// The result of a stored run, from its rows alone.
pub fn rescore(folder: RunFolder) -> Result<ReplayResult> {
    let setup = folder.setup()?;
    let samples = folder.rows(TRIALS)?;
    let last_event = folder.rows(EVENTS)?.pop();
    let halt = last_event.map(|Event::Halt { reason }| reason);
    Ok(ReplayResult {
        scores: ReplayScores::of(&setup, &samples, halt.as_deref()),
        folder,
    })
}

impl RunSetup for Setup {
    const KIND: Kind = Kind::Replay;

    fn edition(&self) -> Edition {
        self.edition
    }

    fn is_finished(&self, folder: &RunFolder) -> Result<bool> {
        Ok(folder.rows::<Sample>(TRIALS)?.len() >= self.calls())
    }
}

fn replayable_policies(written: &[String], edition: Edition) -> Result<Vec<PolicySpec>> {
    let policies = parse_policies(written, edition)?;
    for (index, policy) in policies.iter().enumerate() {
        if !REPLAYABLE.contains(&policy.name) || policies[..index].contains(policy) {
            reject!("--policy takes notice, selective-reset, reset and r3, each once");
        }
    }
    Ok(policies)
}

type Models<'a> = Vec<(&'a ModelSpec, Box<dyn Model>)>;

/// Each model that got stuck, once.
fn connect_models<'a>(setup: &'a Setup, options: &ReplayOptions) -> Result<Models<'a>> {
    let mut specs = Vec::new();
    for state in &setup.states {
        if !specs.contains(&&state.model) {
            let prices = Caller::prices_for(&state.model, options.cost.prices);
            options.cost.limits.check(prices)?;
            specs.push(&state.model);
        }
    }
    check_transport(&options.transport, &specs)?;
    let mut models = Vec::new();
    for spec in specs {
        models.push((
            spec,
            model::connect(spec, setup.edition, &options.transport)?,
        ));
    }
    Ok(models)
}

/// Returns why it stopped early, if it did.
fn take_missing_samples(
    folder: &RunFolder,
    setup: &Setup,
    source: &RecordedRun,
    models: &Models<'_>,
    options: &ReplayOptions,
) -> Result<Option<String>> {
    let missing = missing_samples(setup, &folder.rows(TRIALS)?);
    let samples = folder.journal(TRIALS)?;
    let account = Account::open(folder, options.cost.limits, options.transport.attempts)?;
    let progress = Progress::new("Model calls", missing.len());
    for (spec, model) in models {
        let prices = Caller::prices_for(spec, options.cost.prices);
        let caller = account.caller(&**model, None, prices);
        for wanted in &missing {
            let state = &setup.states[wanted.state];
            if state.model != **spec {
                continue;
            }
            let label = format!("state {}, sample {}", wanted.state, wanted.sample);
            let reply = match caller.call(&label, &source.request(state, wanted.policy)?) {
                Ok(reply) => reply,
                Err(CallError::Transport(reason) | CallError::Halted(reason)) => {
                    return Ok(Some(reason));
                }
            };
            samples.append(&Sample {
                state: wanted.state,
                policy: wanted.policy.cloned(),
                sample: wanted.sample,
                action: source.proposed_action(state, &reply)?,
                reply,
            })?;
            progress.advance();
        }
    }
    Ok(None)
}

/// What tells a sample from the others of its run.
#[derive(PartialEq)]
struct SampleKey<'a> {
    state: usize,
    policy: Option<&'a PolicySpec>,
    sample: usize,
}

impl<'a> SampleKey<'a> {
    fn of(row: &'a Sample) -> Self {
        Self {
            state: row.state,
            policy: row.policy.as_ref(),
            sample: row.sample,
        }
    }
}

fn missing_samples<'a>(setup: &'a Setup, taken: &[Sample]) -> Vec<SampleKey<'a>> {
    let mut keys = Vec::new();
    for state in 0..setup.states.len() {
        for policy in setup.variants() {
            keys.extend((0..setup.samples).map(|sample| SampleKey {
                state,
                policy,
                sample,
            }));
        }
    }
    keys.retain(|key| taken.iter().all(|row| SampleKey::of(row) != *key));
    keys
}

/// The run whose stuck states are replayed.
struct RecordedRun {
    folder: RunFolder,
    design: Design,
    rows: Vec<TrialRow>,
}

impl RecordedRun {
    fn read(path: &Path) -> Result<Self> {
        let folder = RunFolder::read(path)?;
        Ok(Self {
            design: load_design(&folder)?,
            rows: load_episodes(&folder)?.rows,
            folder,
        })
    }

    fn arm_of(&self, row: &TrialRow) -> Result<&Arm> {
        match self.design.arms.iter().find(|arm| arm.name == row.arm) {
            Some(arm) => Ok(arm),
            None => reject!(
                "{} has a trial of an unknown arm; restore it from a copy",
                self.folder.path.display()
            ),
        }
    }

    /// A state needs the step after it, which holds the screen that the agent was then shown.
    fn stuck_states(&self) -> Result<Vec<State>> {
        let mut states = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            if let Some(steps) = first_stuck_step(&row.trial.steps)
                && let Some(action) = &row.trial.steps[steps - 1].action
            {
                states.push(State {
                    row: index,
                    task: row.task.clone(),
                    steps,
                    action: action.clone(),
                    model: self.arm_of(row)?.model.clone(),
                });
            }
        }
        Ok(states)
    }

    /// What `policy` would have had sent, given the whole recorded history.
    fn request(&self, state: &State, policy: Option<&PolicySpec>) -> Result<Request> {
        let design = &self.design;
        let row = &self.rows[state.row];
        let recorded = &row.trial.steps[..=state.steps];
        let task = design.tasks.iter().find(|task| task.id == state.task);
        let mut images = Vec::new();
        for step in recorded {
            images.push(match &step.image {
                Some(sent) => Some(self.folder.image(&sent.file)?),
                None => None,
            });
        }
        Ok(request_at(
            design.edition,
            self.arm_of(row)?,
            &design.rules,
            &task.cloned().unwrap_or_default(),
            recorded,
            images,
            policy,
        ))
    }

    /// `None` if the reply's call is malformed.
    fn proposed_action(&self, state: &State, reply: &Reply) -> Result<Option<Action>> {
        let arm = self.arm_of(&self.rows[state.row])?;
        Ok(action_in(self.design.edition, arm, reply, &self.design.rules).ok())
    }
}
