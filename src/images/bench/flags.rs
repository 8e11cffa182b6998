//! `optotype bench`

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::report;
use super::workflow::{BenchOptions, bench, save_frames};
use crate::options::flags::PathFlags;
use crate::render::output::Output;

#[derive(Args)]
#[command(after_help = "\
    optotype bench shot.png --max-edge 512,1024 --quality 50,85")]
pub struct Arguments {
    /// Your own screenshots [default: three generated frames]
    screenshots: Vec<PathBuf>,
    /// Their pixels per point, which text sizes depend on
    /// [default: that of a screen preset of their size, or 1]
    #[arg(long)]
    scale: Option<f64>,
    /// Timed runs of each setting
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u16).range(1..), value_name = "N")]
    rounds: u16,
    /// Charts that the pixel observer reads at each setting
    #[arg(long, default_value_t = 3, value_name = "N")]
    #[arg(value_parser = value_parser!(u16).range(1..=500))]
    charts: u16,
    /// Write the generated frames into this folder, and time nothing
    #[arg(long, conflicts_with = "screenshots", value_name = "DIR")]
    save_frames: Option<PathBuf>,
    #[command(flatten)]
    path: PathFlags,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    if let Some(folder) = &arguments.save_frames {
        return Ok(report::saved_frames(&save_frames(folder)?));
    }
    let options = BenchOptions {
        screenshots: arguments.screenshots,
        scale: arguments.scale,
        rounds: arguments.rounds.into(),
        charts: arguments.charts.into(),
        path: arguments.path.choice(),
    };
    Ok(report::output(&bench(&options)?))
}
