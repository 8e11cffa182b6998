//! `optotype check`

use clap::Args;
use optotype_chart::screen::Screen;

use super::report;
use super::{CheckOptions, check};
use crate::findings::baseline::GatedCommand;
use crate::findings::ci_flags::CiFlags;
use crate::model::spec::ModelName;
use crate::options::device_flags::{DeviceFlags, ThroughFlag};
use crate::options::flags::PathFlags;
use crate::render::output::Output;
use crate::stack::report_flag::ReportFlag;

#[derive(Args)]
#[command(after_help = "\
    optotype check --screen wxga --mcp playwright -- npx @playwright/mcp\n\
    optotype check --through 'python shrink.py {in} {out}' --baseline base.json")]
pub struct Arguments {
    /// A preset, or points and scale as in 1920x1080@1
    /// [default: a server's or a phone's own; else iphone-17-pro-max]
    #[arg(long)]
    screen: Option<Screen>,
    /// Your agent maps image pixels to click units itself, so a difference between them
    /// is no fault
    #[arg(long)]
    agent_converts: bool,
    /// Also predict what this model's provider does to the image, as in anthropic/NAME;
    /// it is not called
    #[arg(long)]
    model: Option<ModelName>,
    /// Chooses the charts
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    report: ReportFlag,
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    path: PathFlags,
    #[command(flatten)]
    through: ThroughFlag,
    #[command(flatten)]
    ci: CiFlags,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let options = CheckOptions {
        screen: arguments.screen,
        seed: arguments.seed,
        agent_converts: arguments.agent_converts,
        model: arguments.model,
        device: arguments.device.choice()?,
        path: arguments.path.choice(),
        through: arguments.through.through,
        access: arguments.device.access.options()?,
        edition: arguments.ci.baseline_edition(GatedCommand::Check)?,
    };
    arguments
        .report
        .around(GatedCommand::Check, &arguments.ci, || {
            let check = check(&options)?;
            let stack = report::stack(&check, &options);
            Ok((serde_json::json!(check), check.findings, stack))
        })
}
