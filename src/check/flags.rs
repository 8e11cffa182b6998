//! `optotype check`

use clap::Args;
use optotype_chart::screen::Screen;

use super::report;
use super::{CheckOptions, check};
use crate::device::command_line::CommandLine;
use crate::device::spec::{DeviceSpec, GestureCommands};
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
    gestures: GestureFlags,
    #[command(flatten)]
    path: PathFlags,
    #[command(flatten)]
    through: ThroughFlag,
    #[command(flatten)]
    ci: CiFlags,
}

/// Each needs `--click`, since only clicks show where the page is.
#[derive(Args)]
#[command(next_help_heading = "Device")]
struct GestureFlags {
    /// A command that double-clicks at {x} and {y}
    #[arg(long, value_name = "COMMAND", requires = "click")]
    double_click: Option<CommandLine>,
    /// A command that moves the pointer to {x} and {y}
    #[arg(long = "move", value_name = "COMMAND", requires = "click")]
    move_to: Option<CommandLine>,
    /// A command that drags from {x} and {y} to {to_x} and {to_y}
    #[arg(long, value_name = "COMMAND", requires = "click")]
    drag: Option<CommandLine>,
    /// A command that captures {width} by {height} at {x} and {y}, to {out} or to stdout
    #[arg(long, value_name = "COMMAND", requires = "click")]
    zoom: Option<CommandLine>,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let options = CheckOptions {
        screen: arguments.screen,
        seed: arguments.seed,
        agent_converts: arguments.agent_converts,
        model: arguments.model,
        device: DeviceSpec {
            gestures: GestureCommands {
                double_click: arguments.gestures.double_click,
                move_to: arguments.gestures.move_to,
                drag: arguments.gestures.drag,
                zoom: arguments.gestures.zoom,
            },
            ..arguments.device.choice()?
        },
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
