//! `optotype render`

use std::path::PathBuf;

use anyhow::bail;
use clap::Args;
use optotype_base::console::one_line;
use optotype_base::named_file::write_named;
use optotype_image::encode_png;

use super::workflow::{RenderedChart, chart_to_render};
use crate::device::Chromium;
use crate::device::spec::Capture;
use crate::options::ChartChoice;
use crate::render::output::{Output, Status};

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
    /// The Chromium, Chrome or Edge to run [default: one that is installed]
    #[arg(long, env = "OPTOTYPE_CHROMIUM", value_name = "PROGRAM")]
    chromium: Option<PathBuf>,
    #[command(flatten)]
    chart: ChartChoice,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let extension = arguments.out.extension().unwrap_or_default();
    if !extension.eq_ignore_ascii_case("png") {
        bail!("charts are PNG files; give --out a name that ends in .png");
    }
    let chart = chart_to_render(&arguments.chart)?;
    let screen = chart.identity.screen;
    let pixels = match arguments.capture {
        Capture::Render => chart.pixels(),
        Capture::Chromium => {
            Chromium::launch(screen, arguments.chromium.as_deref())?.photograph(chart.page())?
        }
        _ => bail!(
            "`render` draws with render or chromium; to measure a device, use `check` or `calibrate`"
        ),
    };
    write_named(&arguments.out, &encode_png(&pixels).bytes)?;
    let chart = RenderedChart::of(&chart, arguments.out);
    let text = format!(
        "{}: {}, seed {}, {} markers, {} strings. --json lists them.",
        chart.file.display(),
        chart.size,
        chart.seed,
        chart.markers.len(),
        chart.lines.len()
    );
    Ok(Output::new(&chart, one_line(&text), Status::Clean))
}
