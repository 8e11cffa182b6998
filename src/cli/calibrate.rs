//! `optotype calibrate`

use std::path::PathBuf;

use anyhow::ensure;
use clap::{Args, value_parser};
use optotype_base::error::Error;
use optotype_chart::screen::DEFAULT_SCREEN;
use optotype_image::ImagePath;

use crate::analysis::calibration::Calibration;
use crate::cli::ci::CiFlags;
use crate::cli::devices::{DeviceFlags, ThroughFlag, asked_of_server};
use crate::cli::options::{ChartFlags, CostFlags, ModelFlags, PathFlags, TransportFlags};
use crate::device::pages::Charts;
use crate::model::Caller;
use crate::report;
use crate::report::summary::Summary;
use crate::report::words::dollars;
use crate::report::{Output, Status};
use crate::run::calibrate::{Pace, ask_model, questions};
use crate::run::camera::Camera;
use crate::run::default_folder;
use crate::run::deliver::deliver_images;
use crate::run::estimate::DryRun;
use crate::schema::calibration::{Event, Measure, Setup, SpecSummary, Terms};
use crate::schema::device::{Capture, DeviceSpec};
use crate::schema::model::{ModelName, ModelSpec};
use crate::schema::time::now;
use crate::store::{EVENTS, Kind, RunFolder, load_calibration};

const USUAL_EDGES: [u32; 3] = [512, 1024, 1536];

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
    device: DeviceFlags,
    #[command(flatten)]
    path: PathFlags,
    #[command(flatten)]
    through: ThroughFlag,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    transport: TransportFlags,
    #[command(flatten)]
    cost: CostFlags,
    #[command(flatten)]
    ci: CiFlags,
}

impl Arguments {
    fn setup(
        &self,
        charts: &Charts,
        device: &DeviceSpec,
        settings: Vec<ImagePath>,
    ) -> anyhow::Result<Setup> {
        let spec = &charts.specs[0];
        let model = self.model.over(&ModelSpec::default())?;
        let measures: &[Measure] = match &self.measure[..] {
            _ if model.name == ModelName::None => &[],
            [] if model.is_hosted() => &[Measure::Reading, Measure::Pointing],
            [] => &[Measure::Reading],
            given => given,
        };
        let setup = Setup {
            edition: charts.edition,
            screen: self.chart.screen()?.unwrap_or_default(),
            spec: SpecSummary {
                name: spec.name.clone(),
                id: format!("{:06x}", spec.id),
                font: spec.font_name.clone(),
                characters: spec.characters.iter().collect(),
            },
            capture: device.capture(),
            through: self.through.through.clone(),
            server: device.mcp.is_some().then(|| device.clone()),
            seed: self.chart.seed,
            charts: self.charts.into(),
            need_pt: charts.need_pt,
            settings,
            questions: questions(measures, spec, self.markers_per_call.into()),
            model,
        };
        charts.chart(0, setup.screen)?;
        Ok(setup)
    }

    fn terms(&self, model: &ModelSpec) -> anyhow::Result<Terms> {
        let rules = self.cost.rules()?;
        let rule = self.provider_rule.as_ref().map_or_else(
            || rules.for_model(model),
            |name| rules.named(name).map(Some),
        )?;
        let prices = Caller::prices_for(model, self.cost.prices());
        Ok(Terms {
            screen_name: self.chart.screen.clone().unwrap_or(DEFAULT_SCREEN.into()),
            need_is_gate: self.chart.need.is_some(),
            rule,
            prices,
        })
    }
}

pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<Output> {
    arguments
        .ci
        .around("calibrate", || calibrate(&arguments, json))
}

fn calibrate(arguments: &Arguments, json: bool) -> anyhow::Result<Output> {
    let (device, reach) = (
        arguments.device.spec(Some(Capture::Render))?,
        arguments.device.access.options()?,
    );
    let (through, settings) = match arguments
        .through
        .with(&arguments.path, &USUAL_EDGES, &reach)?
    {
        Some((command, asked)) => (Some(command), asked),
        None if device.mcp.is_some() => (
            None,
            asked_of_server(&device, &arguments.path, &USUAL_EDGES)?,
        ),
        None => (None, arguments.path.settings(&USUAL_EDGES)?),
    };
    let charts = arguments.chart.charts()?;
    let mut setup = arguments.setup(&charts, &device, settings)?;
    let (mut terms, transport) = (
        arguments.terms(&setup.model)?,
        arguments.transport.transport([&setup.model])?,
    );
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
    let concurrency = arguments
        .concurrency
        .unwrap_or(if hosted && transport.base_url.is_none() {
            4
        } else {
            1
        })
        .into();
    // A missing key or browser is found before anything is written; weights are slow, and wait for the pixel results.
    let connected = hosted
        .then(|| crate::model::connect(&setup.model, &transport))
        .transpose()?;
    let mut camera = Camera::new(device, arguments.chart.screen()?, reach, charts)?;
    let screen = camera.screen(setup.settings.iter().filter_map(|path| path.max_edge).max())?;
    if screen != setup.screen {
        (setup.screen, terms.screen_name) = (screen, screen.to_string());
    }
    let path = arguments.out.clone().unwrap_or_else(|| {
        default_folder("calibrate", &setup, |folder| {
            Ok(load_calibration(folder)?.is_complete())
        })
    });
    let folder = RunFolder::claim(&path, Kind::Calibrate, &setup)?;
    let events = folder.journal(EVENTS)?;
    events.append(&Event::Start {
        at: now(),
        terms: Box::new(terms),
    })?;
    deliver_images(&folder, &mut camera, through.as_ref())?;
    drop(camera);

    let run = load_calibration(&folder)?;
    let to_ask = run.spoiled.is_none() && !run.unanswered().is_empty();
    if to_ask {
        let pixels = super::printable(
            &report::calibration::pixel_results(&run, &Calibration::of(&run)).terminal(),
        ) + "\n";
        if json {
            eprintln!("{pixels}")
        } else {
            super::print(&pixels)
        }
        match connected.map_or_else(|| crate::model::connect(&setup.model, &transport), Ok) {
            Ok(model) => ask_model(
                &folder,
                &*model,
                &Pace {
                    concurrency,
                    attempts: transport.attempts,
                    limits,
                },
            )?,
            Err(Error::Unavailable(reason)) => events.append(&Event::Halt { reason })?,
            Err(error) => return Err(error.into()),
        }
    }
    if let Some(reason) = load_calibration(&folder)?.halt.filter(|_| json) {
        eprintln!("Stopped early: {}", super::printable(&reason));
    }
    Ok(report::calibration::build(&folder, to_ask)?)
}

fn dry_run(plan: &DryRun) -> Output {
    let mut summary = Summary::default();
    let rows = plan.settings.iter().map(|setting| {
        let delivered = setting
            .predicted
            .delivered
            .map_or("unknown".into(), |size| size.to_string());
        vec![
            setting.path.to_string(),
            setting.sent.to_string(),
            delivered,
            setting.predicted.tokens.to_string(),
        ]
    });
    let title = plan.provider_rule.as_ref().map_or(
        "No provider rule is known for this model, so tokens are a rough guess".into(),
        |rule| format!("Predicted by rule {rule}"),
    );
    summary.table(
        title,
        &["setting", "sent", "predicted size", "image tokens"],
        rows,
    );
    if let Some(size) = plan.largest_untouched {
        summary.text(format!(
            "The largest size that the provider leaves alone is {size}."
        ));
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
