//! Times each setting by stage, and measures what it leaves of small text.

use std::time::{Duration, Instant};

use optotype_base::error::Result;
use optotype_base::geom::Size;
use optotype_chart::observer::inspect;
use optotype_chart::screen::Screen;
use optotype_chart::target::{Chart, DEFAULT_NEED_PT, Spec};
use optotype_image::{ImagePath, Shrinker, Shrunk, StageTimes};
use optotype_stats::{median, quantile};
use rayon::prelude::*;
use serde::Serialize;

use crate::analysis::reading::{Reading, score_lines};

/// One setting on one frame. Times are medians over the rounds.
#[derive(Serialize)]
pub struct Timed {
    #[serde(flatten)]
    pub path: ImagePath,
    pub sent: Size,
    pub bytes: usize,
    pub decode_ms: f64,
    pub resize_ms: f64,
    pub encode_ms: f64,
    pub total_ms: f64,
    /// The fastest and the slowest round.
    pub total_range_ms: [f64; 2],
}

/// Times `rounds` runs on one thread, after one that warms the buffers.
pub fn time(file: &[u8], path: &ImagePath, rounds: usize) -> Result<Timed> {
    let mut shrinker = Shrinker::new();
    let first = shrinker.shrink(path, file)?;
    let times = (0..rounds)
        .map(|_| Ok(shrinker.shrink(path, file)?.times()))
        .collect::<Result<Vec<_>>>()?;
    let ms = |stage: fn(&StageTimes) -> Duration| {
        times
            .iter()
            .map(|times| stage(times).as_secs_f64() * 1e3)
            .collect::<Vec<_>>()
    };
    let typical = |stage| median(&ms(stage)).unwrap_or(0.0);
    let totals = ms(|times| times.decode + times.resize + times.encode);
    Ok(Timed {
        path: *path,
        sent: first.size(),
        bytes: first.bytes().len(),
        decode_ms: typical(|times| times.decode),
        resize_ms: typical(|times| times.resize),
        encode_ms: typical(|times| times.encode),
        total_ms: median(&totals).unwrap_or(0.0),
        total_range_ms: [0.0, 1.0].map(|share| quantile(&totals, share).unwrap_or(0.0)),
    })
}

/// What the pixel observer reads of charts of this screen, through each path; `None` where it finds no chart.
pub fn legibility(
    screen: Screen,
    paths: &[ImagePath],
    charts: u64,
) -> Result<Vec<Option<Reading>>> {
    let (spec, mut shrinker) = (Spec::load("digits")?, Shrinker::new());
    let mut read = vec![Vec::new(); paths.len()];
    for seed in 1..=charts {
        let pixels = Chart::new(&spec, screen, seed, DEFAULT_NEED_PT)?.pixels();
        let sent = shrinker.sweep_pixels(paths, &pixels, Instant::now())?;
        read.par_iter_mut()
            .zip(sent)
            .try_for_each(|(charts, sent): (&mut Vec<_>, Shrunk)| {
                let lines = inspect(sent.bytes(), Some(&spec))?.lines;
                charts.extend((!lines.is_empty()).then(|| score_lines(&lines)));
                Ok::<(), crate::Error>(())
            })?;
    }
    let px_per_pt =
        |path: &ImagePath| f64::from(path.output_size(screen.pixels()).height) / screen.points()[1];
    Ok(paths
        .iter()
        .zip(&read)
        .map(|(path, read)| Reading::of(read, px_per_pt(path), DEFAULT_NEED_PT))
        .collect())
}
