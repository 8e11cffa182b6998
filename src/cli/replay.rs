//! `optotype replay`

use std::path::PathBuf;

use anyhow::ensure;
use clap::{Args, value_parser};

use crate::cli::options::{CostFlags, TransportFlags};
use crate::model::Caller;
use crate::report;
use crate::report::Output;
use crate::run::default_folder;
use crate::run::replay::{Source, Terms, sample};
use crate::schema::model::ModelSpec;
use crate::schema::policy::{PolicyName, PolicySpec};
use crate::schema::replay::{Sample, Setup};
use crate::store::{Kind, RunFolder, TRIALS};

#[derive(Args)]
pub struct Arguments {
    /// A run of `agent` or `experiment`; its own model is asked
    run: PathBuf,
    /// The policies to try beside none
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "notice,selective-reset,reset,r3"
    )]
    policy: Vec<PolicySpec>,
    /// Calls for each state and policy; more than one suits only a model that samples
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(1..=100), value_name = "N")]
    samples: u8,
    /// The run folder; the same replay resumes there [default: under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    transport: TransportFlags,
    #[command(flatten)]
    cost: CostFlags,
}

pub fn run(
    Arguments {
        run,
        policy: policies,
        samples,
        out,
        transport,
        cost,
    }: Arguments,
) -> anyhow::Result<Output> {
    use PolicyName::{Notice, R3, Reset, SelectiveReset};
    let is_usable = |(index, spec): (usize, &PolicySpec)| {
        matches!(spec.name, Notice | SelectiveReset | Reset | R3)
            && !policies[..index].contains(spec)
    };
    ensure!(
        policies.iter().enumerate().all(is_usable),
        "--policy takes notice, selective-reset, reset and r3, each once"
    );
    let source = Source::read(RunFolder::read(&run)?)?;
    let setup = Setup {
        edition: source.edition(),
        source: source.created().into(),
        states: source.states()?,
        policies,
        samples: samples.into(),
    };
    ensure!(
        !setup.states.is_empty(),
        "no trial of {} made the same call twice to no effect and went on, so there is nothing to replay",
        run.display()
    );
    let mut specs: Vec<&ModelSpec> = Vec::new();
    for state in &setup.states {
        cost.limits()
            .check(Caller::prices_for(&state.model, cost.prices()))?;
        specs.extend(Some(&state.model).filter(|spec| !specs.contains(spec)));
    }
    let transport = transport.transport(specs.iter().copied())?;
    let models = specs
        .iter()
        .map(|&spec| Ok((spec.clone(), crate::model::connect(spec, &transport)?)))
        .collect::<anyhow::Result<Vec<_>>>()?;
    let is_finished =
        |folder: &RunFolder| Ok(folder.rows::<Sample>(TRIALS)?.len() >= setup.calls());
    let folder = RunFolder::claim(
        &out.unwrap_or_else(|| default_folder("replay", &setup, is_finished)),
        Kind::Replay,
        &setup,
    )?;
    sample(
        &folder,
        &source,
        &models,
        &Terms {
            attempts: transport.attempts,
            limits: cost.limits(),
            prices: cost.prices(),
        },
    )?;
    Ok(report::replay::build(&folder)?)
}
