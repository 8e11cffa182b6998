//! `replay`: asks a model again from recorded stuck states, under each policy, and acts on nothing.

mod analysis;
pub mod recorded;
pub mod report;
mod rows;

use std::path::PathBuf;

use clap::{Args, value_parser};
use optotype_base::error::{Result, reject};

use self::recorded::RecordedRun;
use self::rows::{Event, Sample, Setup};
use super::settings::{PolicyName, PolicySpec, parse_policies};
use crate::editions::Edition;
use crate::model::spec::ModelSpec;
use crate::model::spending::Account;
use crate::model::{self, CallError, Caller, Model, Transport};
use crate::options::flags::{CostFlags, TransportFlags};
use crate::options::{CostOptions, check_transport};
use crate::render::output::Output;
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

#[derive(Args)]
#[command(after_help = "\
    optotype replay runs/stuck --policy notice,r3 --max-calls 100")]
pub struct Arguments {
    /// A run of `agent` or `experiment`; its own model is asked
    run: PathBuf,
    /// The policies to try beside none
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "notice,selective-reset,reset,r3"
    )]
    policy: Vec<String>,
    /// Calls for each state and policy; more than one suits only a model that samples
    #[arg(long, default_value_t = 1, value_name = "N")]
    #[arg(value_parser = value_parser!(u8).range(1..=100))]
    samples: u8,
    /// The run folder; the same replay resumes there [default: under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    transport: TransportFlags,
    #[command(flatten)]
    cost: CostFlags,
}

pub fn run(flags: Arguments) -> anyhow::Result<Output> {
    let folder = replay(&flags, &flags.transport.options()?, &flags.cost.options()?)?;
    Ok(report::output(&report::rescore(folder)?)?)
}

fn replay(flags: &Arguments, transport: &Transport, cost: &CostOptions) -> Result<RunFolder> {
    let source = RecordedRun::read(&flags.run)?;
    let edition = source.design.edition;
    let setup = Setup {
        edition,
        source: source.folder.created().into(),
        policies: replayable_policies(&flags.policy, edition)?,
        states: source.stuck_states()?,
        samples: flags.samples.into(),
    };
    if setup.states.is_empty() {
        reject!(
            "no trial of {} made the same call twice to no effect and went on, \
             so there is nothing to replay",
            flags.run.display()
        );
    }
    let models = connect_models(&setup, transport, cost)?;
    let folder = Destination::new(flags.out.as_deref(), "replay").claim(&setup)?;
    let account = Account::open(&folder, cost.limits, transport.attempts)?;
    let halt = take_missing_samples(&folder, &setup, &source, &models, &account, cost)?;
    if let Some(reason) = halt {
        folder.journal(EVENTS)?.append(&Event::Halt { reason })?;
    }
    Ok(folder)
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
fn connect_models<'a>(
    setup: &'a Setup,
    transport: &Transport,
    cost: &CostOptions,
) -> Result<Models<'a>> {
    let mut specs = Vec::new();
    for state in &setup.states {
        if state.model.is_examinee() {
            reject!(
                "a replay asks about each state many times, and an examinee would remember; \
                 replay a run of a model behind an API"
            );
        }
        if !specs.contains(&&state.model) {
            let prices = Caller::prices_for(&state.model, cost.prices);
            cost.limits.check(prices)?;
            specs.push(&state.model);
        }
    }
    check_transport(transport, &specs)?;
    let connect = |spec| Ok((spec, model::connect(spec, setup.edition, transport)?));
    specs.into_iter().map(connect).collect()
}

/// Returns why it stopped early, if it did.
fn take_missing_samples(
    folder: &RunFolder,
    setup: &Setup,
    source: &RecordedRun,
    models: &Models<'_>,
    account: &Account,
    cost: &CostOptions,
) -> Result<Option<String>> {
    let missing = missing_samples(setup, &folder.rows(TRIALS)?);
    let samples = folder.journal(TRIALS)?;
    let progress = Progress::new("Model calls", missing.len());
    for (spec, model) in models {
        let prices = Caller::prices_for(spec, cost.prices);
        let caller = account.caller(&**model, None, prices);
        for &(index, policy, sample) in &missing {
            let state = &setup.states[index];
            if state.model != **spec {
                continue;
            }
            let label = format!("state {index}, sample {sample}");
            let reply = match caller.call(&label, &source.request(state, policy)?) {
                Ok(reply) => reply,
                Err(CallError::Transport(reason) | CallError::Halted(reason)) => {
                    return Ok(Some(reason));
                }
            };
            samples.append(&Sample {
                state: index,
                policy: policy.cloned(),
                sample,
                action: source.proposed_action(state, &reply)?,
                reply,
            })?;
            progress.advance();
        }
    }
    Ok(None)
}

/// Each by its state, its policy and its number.
fn missing_samples<'a>(
    setup: &'a Setup,
    taken: &[Sample],
) -> Vec<(usize, Option<&'a PolicySpec>, usize)> {
    let mut keys = Vec::new();
    for state in 0..setup.states.len() {
        for policy in setup.variants() {
            keys.extend((0..setup.samples).map(|sample| (state, policy, sample)));
        }
    }
    for row in taken {
        keys.retain(|&key| key != (row.state, row.policy.as_ref(), row.sample));
    }
    keys
}
