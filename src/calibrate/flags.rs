//! `optotype calibrate`

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::examinee::unseen_seed;
use super::own::flags::OwnImageFlags;
use super::report;
use super::rows::Measure;
use super::{CalibrateOptions, calibrate, dry_run};
use crate::findings::baseline::GatedCommand;
use crate::findings::ci_flags::CiFlags;
use crate::findings::outcome::Standard;
use crate::options::device_flags::{DeviceFlags, ThroughFlag};
use crate::options::flags::{CostFlags, PathFlags, TransportFlags};
use crate::options::{ChartChoice, ModelChoice};
use crate::render::output::Output;
use crate::render::terminal::{print_text_to_stderr, print_to_stderr};

#[derive(Args)]
#[command(after_help = "\
    optotype calibrate --model openai/NAME --screen 1440x900@2 --need 12\n\
    optotype calibrate --model openai/NAME --max-edge auto --confirm --dry-run\n\
    optotype calibrate --model openai/NAME --pages http://localhost:3000")]
pub struct Arguments {
    /// Charts for each setting; more give narrower intervals [default: 3; 10 or more with --pages]
    #[arg(long, value_parser = value_parser!(u16).range(1..=500), value_name = "N")]
    charts: Option<u16>,
    /// Go on until a setting is confirmed, all are ruled out, or a budget ends
    #[arg(long)]
    confirm: bool,
    /// reading, pointing, and with --pages also states and boxes
    /// [default: all of them, but the embedded model does not point]
    #[arg(long, value_delimiter = ',')]
    measure: Vec<Measure>,
    /// Markers to ask for in one call; use 1 for a model that gives one action a reply
    /// [default: 18]
    #[arg(long, value_parser = value_parser!(u8).range(1..=18), value_name = "N")]
    markers_per_call: Option<u8>,
    /// The run folder; the same run resumes there, and another is refused
    /// [default: under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Show calls, tokens and cost, with no key and no request
    #[arg(long)]
    dry_run: bool,
    /// The screenshots that your agent sends in each request, for the cost of 1,000 steps
    /// [default: 3]
    #[arg(long, value_parser = value_parser!(u16).range(1..), value_name = "N")]
    keep_images: Option<u16>,
    /// Calls in flight at once [default: 4; 1 with --base-url]
    #[arg(long, value_parser = value_parser!(u16).range(1..=256), value_name = "N")]
    concurrency: Option<u16>,
    /// The provider rule to predict with, if the model's name does not choose the right one
    #[arg(long, value_name = "NAME")]
    provider_rule: Option<String>,
    #[command(flatten)]
    own: OwnImageFlags,
    #[command(flatten)]
    chart: ChartChoice,
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    path: PathFlags,
    #[command(flatten)]
    through: ThroughFlag,
    #[command(flatten)]
    model: ModelChoice,
    #[command(flatten)]
    transport: TransportFlags,
    #[command(flatten)]
    cost: CostFlags,
    #[command(flatten)]
    ci: CiFlags,
}

impl Arguments {
    fn options(&self) -> anyhow::Result<CalibrateOptions> {
        let mut options = CalibrateOptions {
            has_unseen_seed: false,
            pages: self.own.pages.clone(),
            shots: self.own.shots(),
            points: self.own.points(),
            keep_images: self.keep_images.map(usize::from),
            chart: self.chart.clone(),
            charts: self.charts.map(usize::from),
            measures: self.measure.clone(),
            markers_per_call: self.markers_per_call.map(usize::from),
            device: self.device.choice()?,
            path: self.path.choice(),
            through: self.through.through.clone(),
            model: self.model.clone(),
            provider_rule: self.provider_rule.clone(),
            out: self.out.clone(),
            confirm: self.confirm,
            baseline_edition: self.ci.baseline_edition(GatedCommand::Calibrate)?,
            concurrency: self.concurrency.map(usize::from),
            access: self.device.access.options()?,
            transport: self.transport.options()?,
            cost: self.cost.options()?,
        };
        if let Some(seed) = unseen_seed(&options)? {
            options.chart.seed = Some(seed);
            options.has_unseen_seed = true;
        }
        Ok(options)
    }
}

pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<Output> {
    arguments.ci.around(GatedCommand::Calibrate, |standard| {
        let options = arguments.options()?;
        if arguments.dry_run {
            return Ok(report::dry_run(&dry_run(&options)?));
        }
        calibrate_aloud(&options, standard, json)
    })
}

/// Shows the pixel results while the model is still at work. Stdout is kept for the answer.
fn calibrate_aloud(
    options: &CalibrateOptions,
    standard: &Standard,
    json: bool,
) -> anyhow::Result<Output> {
    let result = calibrate(options, |run, calibration| {
        let table = report::pixel_results(run, calibration).terminal();
        print_text_to_stderr(&format!("{table}\n"));
    })?;
    if json && let Some(reason) = &result.run.halt {
        print_to_stderr(&format!("Stopped early: {reason}"));
    }
    Ok(report::output(&result, standard)?)
}
