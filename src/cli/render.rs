//! `optotype render`

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;
use serde_json::json;

use super::options::ChartFlags;
use crate::files::write_whole;
use crate::imaging::encode_png;
use crate::report::{Output, Status};
use crate::target::{Chart, DEFAULT_NEED_PT, Spec};

#[derive(Args)]
pub struct Arguments {
    /// The PNG file to write
    #[arg(long, default_value = "chart.png", value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    chart: ChartFlags,
}

pub fn run(Arguments { out, chart: flags }: Arguments) -> anyhow::Result<Output> {
    ensure!(
        out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")),
        "charts are PNG files; give --out a name that ends in .png"
    );
    let screen = flags.screen.parse()?;
    let chart = Chart::new(&Spec::load(&flags.spec)?, screen, flags.seed, flags.need.unwrap_or(DEFAULT_NEED_PT))?;
    write_whole(&out, &encode_png(&flags.camera(screen)?.shoot(&chart)?).bytes)?;
    let (size, markers, lines) = (screen.pixels(), chart.markers(), chart.lines());
    let text = format!(
        "{}: {size}, seed {}, {} markers, {} strings. --json lists them.",
        out.display(),
        flags.seed,
        markers.len(),
        lines.len()
    );
    Ok(Output::new(&json!({"size": size, "seed": flags.seed, "markers": markers, "lines": lines}), text, Status::Clean))
}
