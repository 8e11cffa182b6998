//! `inspect`: measures what happened to a chart, from its image alone.

use std::path::PathBuf;

use clap::Args;
use optotype_base::error::AtPath;
use optotype_base::files::read_limited;
use optotype_chart::observer::{Inspection, LineReading, inspect};
use optotype_chart::target::Spec;
use optotype_image::MAX_FILE_BYTES;
use serde_json::json;

use crate::findings::allow::AllowFlag;
use crate::render::outcome;
use crate::render::output::Output;
use crate::render::summary::Summary;
use crate::render::words::PIXEL_OBSERVER;

#[derive(Args)]
#[command(after_help = "\
    optotype inspect sent.jpg --allow bars")]
pub struct Arguments {
    /// A PNG, JPEG or WebP that shows a chart
    image: PathBuf,
    /// The chart's spec, if it is not a built-in one
    #[arg(long, value_name = "FILE")]
    spec: Option<String>,
    #[command(flatten)]
    allow: AllowFlag,
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let spec = arguments.spec.as_deref().map(Spec::load).transpose()?;
    let file = read_limited(&arguments.image, MAX_FILE_BYTES)?;
    let seen = inspect(&file, spec.as_ref()).at(&arguments.image)?;
    let px_per_pt = match (&seen.chart, seen.matrix) {
        (Some(chart), Some(map)) => chart.screen.to_pixels().then(&map).gains()[1],
        _ => 0.0,
    };
    let mut summary = Summary::default();
    summary.lines(facts(&seen));
    let rows = seen.lines.iter().map(|line| row(line, px_per_pt));
    summary.table(PIXEL_OBSERVER, &["pt", "px", "drawn", "read"], rows);
    let settled = arguments
        .allow
        .standard()
        .settle(json!(seen), &seen.findings);
    summary.extend(&outcome::summary(&settled));
    Ok(Output::settled(settled, summary.terminal()))
}

fn facts(seen: &Inspection) -> Vec<String> {
    let file = &seen.image;
    let jpeg_settings = match (file.quality, &file.chroma) {
        (Some(quality), Some(chroma)) => format!(", quality {quality}, {chroma}"),
        _ => String::new(),
    };
    let mut facts = vec![format!(
        "Image    {} {}{jpeg_settings}, {} bytes",
        file.size, file.media_type, file.bytes
    )];
    if let Some(chart) = &seen.chart {
        let spec = chart.spec.as_ref().unwrap_or(&chart.spec_id);
        facts.push(format!(
            "Chart    {} ({}), seed {}, spec {spec}",
            chart.size, chart.screen, chart.seed
        ));
        facts.push(format!("Markers  {} found", seen.markers.len()));
    }
    if let Some(map) = seen.matrix {
        let [x, y] = map.matrix().map(formula);
        facts.push(format!("Map      x' = {x}, y' = {y}"));
    }
    facts
}

/// One row of a map whose axes are upright or turned by a right angle.
fn formula([from_x, from_y, offset]: [f64; 3]) -> String {
    if from_y == 0.0 {
        format!("{from_x:.5} x {offset:+.2}")
    } else {
        format!("{from_y:.5} y {offset:+.2}")
    }
}

fn row(line: &LineReading, px_per_pt: f64) -> Vec<String> {
    let read = match &line.read {
        Some(read) if *read == line.text => read.clone(),
        Some(read) => format!("{read}  wrong"),
        None => "out of view".into(),
    };
    vec![
        line.pt.to_string(),
        format!("{:.1}", line.pt * px_per_pt),
        line.text.clone(),
        read,
    ]
}
