//! What `render` and `inspect` print.

use optotype_base::console::one_line;
use optotype_chart::observer::{Inspection, LineReading};
use serde_json::json;

use super::workflow::RenderedChart;
use crate::findings::outcome::Standard;
use crate::render::outcome;
use crate::render::output::{Output, Status};
use crate::render::summary::Summary;
use crate::render::words::PIXEL_OBSERVER;

pub fn rendered(chart: &RenderedChart) -> Output {
    let text = format!(
        "{}: {}, seed {}, {} markers, {} strings. --json lists them.",
        chart.file.display(),
        chart.size,
        chart.seed,
        chart.markers.len(),
        chart.lines.len()
    );
    Output::new(chart, one_line(&text), Status::Clean)
}

pub fn inspected(seen: &Inspection, standard: &Standard) -> Output {
    let px_per_pt = match (&seen.chart, seen.matrix) {
        (Some(chart), Some(map)) => chart.screen.to_pixels().then(&map).gains()[1],
        _ => 0.0,
    };
    let mut summary = Summary::default();
    summary.lines(facts(seen));
    let rows = seen.lines.iter().map(|line| row(line, px_per_pt));
    summary.table(PIXEL_OBSERVER, &["pt", "px", "drawn", "read"], rows);
    let settled = standard.settle(json!(seen), &seen.findings);
    summary.extend(&outcome::summary(&settled));
    Output::settled(settled, summary.terminal())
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
