//! What `bench` prints.

use std::path::PathBuf;

use serde_json::json;

use super::workflow::{Bench, TimedSetting};
use crate::render::output::{Output, Status};
use crate::render::summary::Summary;
use crate::render::words::{count, kilobytes, smallest_text};

const HEADER: [&str; 7] = [
    "filter",
    "setting",
    "sent",
    "decode + resize + encode",
    "total ms",
    "kB",
    "smallest text, on our charts",
];

pub fn output(bench: &Bench) -> Output {
    let mut summary = Summary::default();
    for frame in &bench.frames {
        let mut title = format!("{}: {}", frame.name, frame.size);
        if let Some(screen) = frame.screen {
            title += &format!(", text sizes at scale {}", screen.scale());
        }
        summary.table(title, &HEADER, frame.settings.iter().map(row));
    }
    summary.text(format!(
        "Times are on one thread, in memory: the median of {}, and their range. The last column is \
         from {} of the same size, and not from your images. The pixel observer reads them \
         (template matching, not a model), and a model may read more or less. To measure your \
         own pages, use `calibrate --pages`.",
        count(bench.rounds, "round"),
        count(bench.charts, "chart")
    ));
    Output::new(bench, summary.terminal(), Status::Clean)
}

fn row(timed: &TimedSetting) -> Vec<String> {
    let [fastest, slowest] = timed.total_range_ms;
    vec![
        timed.path.filter.to_string(),
        timed.path.to_string(),
        timed.sent.to_string(),
        format!(
            "{:.1} + {:.1} + {:.1}",
            timed.decode_ms, timed.resize_ms, timed.encode_ms
        ),
        format!("{:.1} ({fastest:.1} to {slowest:.1})", timed.total_ms),
        kilobytes(timed.bytes as f64),
        smallest_text(timed.observer.as_ref()),
    ]
}

pub fn saved_frames(files: &[PathBuf]) -> Output {
    let names: Vec<String> = files
        .iter()
        .map(|file| file.display().to_string())
        .collect();
    let mut summary = Summary::default();
    summary.lines(names.clone());
    Output::new(
        &json!({ "saved": names }),
        summary.terminal(),
        Status::Clean,
    )
}
