//! `optotype render`

use std::path::PathBuf;

use anyhow::{bail, ensure};
use clap::Args;
use optotype_base::files::write_whole;
use optotype_image::encode_png;
use serde_json::json;

use crate::cli::options::ChartFlags;
use crate::device::Chromium;
use crate::report::{Output, Status};
use crate::schema::device::Capture;

#[derive(Args)]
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
    chart: ChartFlags,
}

pub fn run(
    Arguments {
        out,
        capture,
        chromium,
        chart: flags,
    }: Arguments,
) -> anyhow::Result<Output> {
    ensure!(
        out.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("png")),
        "charts are PNG files; give --out a name that ends in .png"
    );
    let screen = flags.screen()?.unwrap_or_default();
    let chart = flags.charts()?.chart(0, screen)?;
    let pixels = match capture {
        Capture::Render => chart.pixels(),
        Capture::Chromium => {
            Chromium::launch(screen, chromium.as_deref())?.photograph(chart.page())?
        }
        _ => bail!(
            "`render` draws with render or chromium; to measure a device, use `check` or `calibrate`"
        ),
    };
    write_whole(&out, &encode_png(&pixels).bytes)?;
    let (size, markers, lines) = (screen.pixels(), chart.markers(), chart.lines());
    let text = format!(
        "{}: {size}, seed {}, {} markers, {} strings. --json lists them.",
        out.display(),
        flags.seed,
        markers.len(),
        lines.len()
    );
    Ok(Output::new(
        &json!({"size": size, "seed": flags.seed, "markers": markers, "lines": lines}),
        text,
        Status::Clean,
    ))
}
