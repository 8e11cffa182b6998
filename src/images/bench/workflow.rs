//! `bench`: times each setting by stage, and measures what it leaves of small text.

use std::path::{Path, PathBuf};
use std::time::Duration;

use optotype_base::error::{AtPath, Result};
use optotype_base::files::{read_limited, write_whole};
use optotype_base::geom::Size;
use optotype_chart::observer::inspect;
use optotype_chart::screen::Screen;
use optotype_chart::target::{Chart, Spec, frames};
use optotype_image::{Filter, ImagePath, MAX_FILE_BYTES, Shrinker, StageTimes, decode_upright};
use optotype_stats::{median, quantile};
use rayon::prelude::*;
use serde::Serialize;

use crate::editions::Edition;
use crate::options::PathChoice;
use crate::stack::delivery::{Sender, Source};
use crate::stack::reading::{Reader, Reading, score_lines};

pub struct BenchOptions {
    /// If empty, generated frames.
    pub screenshots: Vec<PathBuf>,
    /// Their pixels per point.
    pub scale: Option<f64>,
    pub rounds: usize,
    pub charts: usize,
    pub path: PathChoice,
}

#[derive(Serialize)]
pub struct Bench {
    pub rounds: usize,
    pub charts: usize,
    pub frames: Vec<TimedFrame>,
}

#[derive(Serialize)]
pub struct TimedFrame {
    pub name: String,
    pub size: Size,
    /// `None` if the frame is too small for a chart.
    pub screen: Option<Screen>,
    pub settings: Vec<TimedSetting>,
}

/// One setting on one frame. Times are medians over the rounds.
#[derive(Serialize)]
pub struct TimedSetting {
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
    /// What the pixel observer reads of charts of the frame's size.
    pub observer: Option<Reading>,
}

pub fn bench(options: &BenchOptions) -> Result<Bench> {
    let paths = options.paths()?;
    // An impossible scale is the user's to mend; a screenshot too small for a chart is not.
    options.screen_of(Size::new(1000, 1000))?;

    let mut timed = Vec::new();
    if options.screenshots.is_empty() {
        for (name, file) in frames::generated() {
            timed.push(time_frame(Path::new(name), &file, &paths, options, &timed)?);
        }
    }
    for name in &options.screenshots {
        let file = read_limited(name, MAX_FILE_BYTES)?;
        timed.push(time_frame(name, &file, &paths, options, &timed)?);
    }
    Ok(Bench {
        rounds: options.rounds,
        charts: options.charts,
        frames: timed,
    })
}

/// Writes the generated frames into a folder.
pub fn save_frames(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut saved = Vec::new();
    for (name, file) in frames::generated() {
        let path = folder.join(format!("{name}.png"));
        write_whole(&path, &file)?;
        saved.push(path);
    }
    Ok(saved)
}

impl BenchOptions {
    /// With every filter, unless some were chosen, or a stack's path was.
    fn paths(&self) -> Result<Vec<ImagePath>> {
        let edition = Edition::newest();
        let settings = self
            .path
            .settings(edition.defaults.calibrate.max_edges, edition)?;
        // Scripts count on every filter with the first edition's two presets.
        let is_plain = |name: &str| Edition::FIRST.path_preset(name).is_ok();
        if !self.path.filter.is_empty() || !self.path.preset.as_deref().is_none_or(is_plain) {
            return Ok(settings);
        }
        let mut paths = Vec::new();
        for &filter in Filter::ALL {
            for mut path in settings.iter().copied() {
                path.filter = filter;
                paths.push(path);
            }
        }
        Ok(paths)
    }

    fn screen_of(&self, size: Size) -> Result<Screen> {
        let scale = self.scale.or_else(|| scale_of_preset(size)).unwrap_or(1.0);
        Screen::new(size, (scale * 1000.0).round() as u32)
    }
}

/// The scale of a screen preset of this size, whichever way it is turned.
fn scale_of_preset(size: Size) -> Option<f64> {
    let sides = |size: Size| [size.long_edge(), size.short_edge()];
    Screen::presets()
        .into_values()
        .filter_map(|geometry| geometry.parse::<Screen>().ok())
        .find(|preset| sides(preset.pixels()) == sides(size))
        .map(|preset| preset.scale())
}

fn time_frame(
    name: &Path,
    file: &[u8],
    paths: &[ImagePath],
    options: &BenchOptions,
    earlier: &[TimedFrame],
) -> Result<TimedFrame> {
    let pixels = decode_upright(file, false).at(name)?.pixels;
    let size = Size::new(pixels.width(), pixels.height());
    let screen = options.screen_of(size).ok();
    // Legibility depends on the size alone.
    let readings = match earlier.iter().find(|frame| frame.size == size) {
        Some(same) => Some(
            same.settings
                .iter()
                .map(|setting| setting.observer.clone())
                .collect(),
        ),
        None => screen.and_then(|screen| legibility(screen, paths, options.charts).ok()),
    };
    let readings = readings.unwrap_or_else(|| vec![None; paths.len()]);

    let mut settings = Vec::new();
    for (path, reading) in paths.iter().zip(readings) {
        settings.push(time_setting(file, path, options.rounds, reading).at(name)?);
    }
    Ok(TimedFrame {
        name: name.to_string_lossy().into(),
        size,
        screen,
        settings,
    })
}

/// Times `rounds` runs on one thread, after one that warms the buffers.
fn time_setting(
    file: &[u8],
    path: &ImagePath,
    rounds: usize,
    observer: Option<Reading>,
) -> Result<TimedSetting> {
    let mut shrinker = Shrinker::new();
    let first = shrinker.shrink(path, file)?;
    let mut times = Vec::new();
    for _ in 0..rounds {
        times.push(shrinker.shrink(path, file)?.times());
    }
    let milliseconds = |stage: fn(&StageTimes) -> Duration| -> Vec<f64> {
        times
            .iter()
            .map(|times| stage(times).as_secs_f64() * 1e3)
            .collect()
    };
    let typical = |stage| median(&milliseconds(stage)).unwrap_or(0.0);
    let totals = milliseconds(|times| times.decode + times.resize + times.encode);
    Ok(TimedSetting {
        path: *path,
        sent: first.size(),
        bytes: first.bytes().len(),
        decode_ms: typical(|times| times.decode),
        resize_ms: typical(|times| times.resize),
        encode_ms: typical(|times| times.encode),
        total_ms: median(&totals).unwrap_or(0.0),
        total_range_ms: [0.0, 1.0].map(|share| quantile(&totals, share).unwrap_or(0.0)),
        observer,
    })
}

/// What the pixel observer reads of charts of this screen through each path, if it finds them.
fn legibility(screen: Screen, paths: &[ImagePath], charts: usize) -> Result<Vec<Option<Reading>>> {
    let edition = Edition::newest();
    let need_pt = edition.defaults.calibrate.need_pt;
    let spec = Spec::load(edition.defaults.calibrate.spec)?;
    let mut scored_by_path = vec![Vec::new(); paths.len()];
    for seed in 1..=charts as u64 {
        let chart = Chart::in_layout(edition.chart_layout, &spec, screen, seed, need_pt)?;
        let inspections = Sender::by_our_path(edition)
            .sweep(Source::Pixels(&chart.pixels()), paths)?
            .into_par_iter()
            .map(|sent| inspect(&sent.image.bytes, Some(&spec)))
            .collect::<Result<Vec<_>>>()?;
        for (scored, seen) in scored_by_path.iter_mut().zip(inspections) {
            if !seen.lines.is_empty() {
                scored.push(score_lines(&seen.lines));
            }
        }
    }
    let readings = paths.iter().zip(&scored_by_path).map(|(path, scored)| {
        let px_per_pt = f64::from(path.output_size(screen.pixels()).height) / screen.points()[1];
        Reading::of(scored, px_per_pt, need_pt, Reader::PixelObserver)
    });
    Ok(readings.collect())
}
