//! `optotype render`

use std::path::PathBuf;

use clap::Args;

use super::report;
use super::workflow::{RenderOptions, render};
use crate::device::spec::Capture;
use crate::options::ChartChoice;
use crate::render::output::Output;

#[derive(Args)]
#[command(after_help = "\
    optotype render --screen 1920x1080@1 --seed 7 --out chart.png")]
pub struct Arguments {
    /// The PNG file to write
    #[arg(long, default_value = "chart.png", value_name = "FILE")]
    out: PathBuf,
    /// What draws the chart: render or chromium
    #[arg(long, default_value = "render")]
    capture: Capture,
    /// The Chromium or Chrome to run [default: found on PATH]
    #[arg(long, env = "OPTOTYPE_CHROMIUM", value_name = "PROGRAM")]
    chromium: Option<PathBuf>,
    #[command(flatten)]
    chart: ChartChoice,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let options = RenderOptions {
        out: arguments.out,
        capture: arguments.capture,
        chromium: arguments.chromium,
        chart: arguments.chart,
    };
    Ok(report::rendered(&render(&options)?))
}
