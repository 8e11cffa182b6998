//! `optotype calibrate`

use clap::Args;

use super::options::RunFlags;
use super::own::flags::OwnImageFlags;
use super::report;
use super::{CalibrateOptions, calibrate, dry_run};
use crate::device::DeviceAccess;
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
    optotype calibrate --model openai/NAME --max-edge 512,1024 --dry-run\n\
    optotype calibrate --model openai/NAME --pages http://localhost:3000")]
pub struct Arguments {
    #[command(flatten)]
    run: RunFlags,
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
        Ok(CalibrateOptions {
            run: self.run.clone(),
            pages: self.own.pages.clone(),
            shots: self.own.shots(),
            points: self.own.points(),
            chart: self.chart.clone(),
            device: self.device.choice()?,
            path: self.path.choice(),
            through: self.through.through.clone(),
            model: self.model.clone(),
            has_baseline: self.ci.has_baseline(),
            baseline_edition: self.ci.baseline_edition(GatedCommand::Calibrate)?,
            access: DeviceAccess {
                pages: self.own.page_access(),
                ..self.device.access.options()?
            },
            transport: self.transport.options()?,
            cost: self.cost.options()?,
        })
    }
}

pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<Output> {
    arguments.ci.around(GatedCommand::Calibrate, |standard| {
        let options = arguments.options()?;
        if options.run.dry_run {
            return Ok(report::dry_run(&dry_run(&options)?));
        }
        calibrate_aloud(options, standard, json)
    })
}

/// Shows the pixel results while the model is still at work. Stdout is kept for the answer.
fn calibrate_aloud(
    options: CalibrateOptions,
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
