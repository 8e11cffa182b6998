//! `optotype calibrate`

use std::path::PathBuf;

use anyhow::ensure;
use clap::{Args, value_parser};

use super::options::{ChartFlags, CostFlags, ModelFlags, PathFlags, TransportFlags};
use crate::analysis::calibration::Calibration;
use crate::error::Error;
use crate::model::{Caller, ModelName, ModelSpec};
use crate::record::calibration::{Event, Measure, Run, Setup, SpecSummary, Terms};
use crate::record::{EVENTS, Kind, RunFolder, now};
use crate::report::summary::Summary;
use crate::report::words::dollars;
use crate::report::{self, Output, Status};
use crate::run::calibrate::{Pace, ask_model, deliver_images, questions};
use crate::run::default_folder;
use crate::run::estimate::DryRun;
use crate::target::{Chart, DEFAULT_NEED_PT, Spec};

#[derive(Args)]
pub struct Arguments {
    /// Charts for each setting; more give narrower intervals
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u16).range(1..=500), value_name = "N")]
    charts: u16,
    /// reading, pointing or both [default: both for hosted models, reading for the embedded one]
    #[arg(long, value_delimiter = ',')]
    measure: Vec<Measure>,
    /// Markers to ask for in one call; use 1 for a model that gives one action a reply
    #[arg(long, default_value_t = 18, value_parser = value_parser!(u8).range(1..=18), value_name = "N")]
    markers_per_call: u8,
    /// The run folder; the same run resumes there, and another is refused [default: under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Show calls, tokens and cost, with no key and no request
    #[arg(long)]
    dry_run: bool,
    /// Calls in flight at once [default: 4; 1 with --base-url]
    #[arg(long, value_parser = value_parser!(u16).range(1..=256), value_name = "N")]
    concurrency: Option<u16>,
    /// The provider rule to predict with, if the model's name does not choose the right one
    #[arg(long, value_name = "NAME")]
    provider_rule: Option<String>,
    #[command(flatten)]
    chart: ChartFlags,
    #[command(flatten)]
    path: PathFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    transport: TransportFlags,
    #[command(flatten)]
    cost: CostFlags,
}

impl Arguments {
    fn setup(&self, spec: &Spec) -> anyhow::Result<Setup> {
        let model = self.model.over(&ModelSpec::default())?;
        let measures: &[Measure] = match &self.measure[..] {
            _ if model.name == ModelName::None => &[],
            [] if model.is_hosted() => &[Measure::Reading, Measure::Pointing],
            [] => &[Measure::Reading],
            given => given,
        };
        let setup = Setup {
            screen: self.chart.screen.parse()?,
            spec: SpecSummary {
                name: spec.name.clone(),
                id: format!("{:06x}", spec.id),
                font: spec.font_name.clone(),
                characters: spec.characters.iter().collect(),
            },
            capture: self.chart.capture,
            seed: self.chart.seed,
            charts: self.charts.into(),
            need_pt: self.chart.need.unwrap_or(DEFAULT_NEED_PT),
            settings: self.path.settings(&[512, 1024, 1536])?,
            questions: questions(measures, spec, self.markers_per_call.into()),
            model,
        };
        Chart::new(spec, setup.screen, setup.seed, setup.need_pt)?;
        Ok(setup)
    }

    fn terms(&self, model: &ModelSpec) -> anyhow::Result<Terms> {
        let rules = self.cost.rules()?;
        let rule =
            self.provider_rule.as_ref().map_or_else(|| rules.for_model(model), |name| rules.named(name).map(Some))?;
        let prices = Caller::prices_for(model, self.cost.prices());
        Ok(Terms { screen_name: self.chart.screen.clone(), need_is_gate: self.chart.need.is_some(), rule, prices })
    }
}

pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<Output> {
    let spec = Spec::load(&arguments.chart.spec)?;
    let setup = arguments.setup(&spec)?;
    let (terms, transport) = (arguments.terms(&setup.model)?, arguments.transport.transport([&setup.model])?);
    let limits = arguments.cost.limits();
    limits.check(terms.prices)?;
    if arguments.dry_run {
        return Ok(dry_run(&DryRun::of(&setup, &terms)));
    }
    let hosted = setup.model.is_hosted();
    ensure!(
        hosted || arguments.concurrency.is_none_or(|calls| calls == 1),
        "the embedded model already uses every core; remove --concurrency"
    );
    let concurrency =
        arguments.concurrency.unwrap_or(if hosted && transport.base_url.is_none() { 4 } else { 1 }).into();
    // A missing key or browser is found before anything is written; weights are slow, and wait for the pixel results.
    let connected = hosted.then(|| setup.model.connect(&transport)).transpose()?;
    let mut camera = arguments.chart.camera(setup.screen)?;

    let path = arguments
        .out
        .unwrap_or_else(|| default_folder("calibrate", &setup, |folder| Ok(Run::load(folder)?.is_complete())));
    let folder = RunFolder::claim(&path, Kind::Calibrate, &setup)?;
    let events = folder.journal(EVENTS)?;
    events.append(&Event::Start { at: now(), terms: Box::new(terms) })?;
    deliver_images(&folder, &spec, &mut camera)?;
    drop(camera);

    let run = Run::load(&folder)?;
    let to_ask = !run.unanswered().is_empty();
    if to_ask {
        let pixels =
            super::printable(&report::calibration::pixel_results(&run, &Calibration::of(&run)).terminal()) + "\n";
        if json {
            eprintln!("{pixels}")
        } else {
            super::print(&pixels)
        }
        match connected.map_or_else(|| setup.model.connect(&transport), Ok) {
            Ok(model) => ask_model(&folder, &*model, &Pace { concurrency, attempts: transport.attempts, limits })?,
            Err(Error::Unavailable(reason)) => events.append(&Event::Halt { reason })?,
            Err(error) => return Err(error.into()),
        }
    }
    if let Some(reason) = Run::load(&folder)?.halt.filter(|_| json) {
        eprintln!("Stopped early: {}", super::printable(&reason));
    }
    Ok(report::calibration::build(&folder, to_ask)?)
}

fn dry_run(plan: &DryRun) -> Output {
    let mut summary = Summary::default();
    let rows = plan.settings.iter().map(|setting| {
        let delivered = setting.predicted.delivered.map_or("unknown".into(), |size| size.to_string());
        vec![setting.path.to_string(), setting.sent.to_string(), delivered, setting.predicted.tokens.to_string()]
    });
    let title = plan
        .provider_rule
        .as_ref()
        .map_or("No provider rule is known for this model, so tokens are a rough guess".into(), |rule| {
            format!("Predicted by rule {rule}")
        });
    summary.table(title, &["setting", "sent", "predicted size", "image tokens"], rows);
    if let Some(size) = plan.largest_untouched {
        summary.text(format!("The largest size that the provider leaves alone is {size}."));
    }
    let cost = match plan.usd {
        Some(_) => format!(
            "about {}, or {} if every reply uses all of --max-tokens",
            dollars(plan.usd),
            dollars(plan.usd_at_most)
        ),
        None => "unknown; give --price-in and --price-out".into(),
    };
    summary.text(format!(
        "{} calls, about {} input and {} output tokens. Cost: {cost}. Nothing was sent.",
        plan.calls, plan.input_tokens, plan.output_tokens
    ));
    Output::new(plan, summary.terminal(), Status::Clean)
}
