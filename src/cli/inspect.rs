//! `optotype inspect`

use std::path::PathBuf;

use clap::Args;
use optotype_base::error::AtPath;
use optotype_base::files::read_limited;
use optotype_chart::observer::inspect;
use optotype_chart::target::Spec;
use optotype_image::MAX_FILE_BYTES;

use crate::report::summary::Summary;
use crate::report::{Output, Status};

#[derive(Args)]
pub struct Arguments {
    /// A PNG, JPEG or WebP that shows a chart
    image: PathBuf,
    /// The chart's spec, if it is not a built-in one
    #[arg(long, value_name = "FILE")]
    spec: Option<String>,
}

pub fn run(Arguments { image, spec }: Arguments) -> anyhow::Result<Output> {
    let spec = spec.as_deref().map(Spec::load).transpose()?;
    let seen = inspect(&read_limited(&image, MAX_FILE_BYTES)?, spec.as_ref()).at(&image)?;

    let file = &seen.image;
    let quality = file
        .quality
        .zip(file.chroma.as_ref())
        .map(|(quality, chroma)| format!(", quality {quality}, {chroma}"));
    let mut facts = vec![format!(
        "Image    {} {}{}, {} bytes",
        file.size,
        file.media_type,
        quality.unwrap_or_default(),
        file.bytes
    )];
    if let Some(chart) = &seen.chart {
        facts.push(format!(
            "Chart    {} ({}), seed {}, spec {}",
            chart.size,
            chart.screen,
            chart.seed,
            chart.spec.as_ref().unwrap_or(&chart.spec_id)
        ));
        facts.push(format!("Markers  {} found", seen.markers.len()));
    }
    if let Some([[a, b, c], [d, e, f]]) = seen.matrix.map(|map| map.matrix()) {
        let term = |from_x: f64, from_y: f64| {
            if from_y == 0.0 {
                format!("{from_x:.5} x")
            } else {
                format!("{from_y:.5} y")
            }
        };
        facts.push(format!(
            "Map      x' = {} {c:+.2}, y' = {} {f:+.2}",
            term(a, b),
            term(d, e)
        ));
    }
    let mut summary = Summary::default();
    summary.text(facts.join("\n"));
    let px_per_pt = seen
        .matrix
        .zip(seen.chart.as_ref())
        .map_or(0.0, |(map, chart)| {
            chart.screen.to_pixels().then(&map).gains()[1]
        });
    let rows = seen.lines.iter().map(|line| {
        let read = line.read.as_ref().map_or("out of view".into(), |read| {
            format!("{read}{}", if *read == line.text { "" } else { "  wrong" })
        });
        vec![
            line.pt.to_string(),
            format!("{:.1}", line.pt * px_per_pt),
            line.text.clone(),
            read,
        ]
    });
    summary.table(
        "Pixel observer (template matching, not a model)",
        &["pt", "px", "drawn", "read"],
        rows,
    );
    summary.findings(&seen.findings);
    Ok(Output::new(
        &seen,
        summary.terminal(),
        Status::of(&seen.findings),
    ))
}
