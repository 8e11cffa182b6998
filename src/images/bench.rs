//! `bench`: times each setting by stage, and measures what it leaves of small text.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, value_parser};
use optotype_base::error::{AtPath, Result};
use optotype_base::files::{read_limited, write_whole};
use optotype_base::geom::Size;
use optotype_chart::observer::read_ladder;
use optotype_chart::screen::{Screen, ScreenInternals};
use optotype_chart::target::{Chart, Spec, frames};
use optotype_image::{Filter, ImagePath, MAX_FILE_BYTES, StageTimes, upright_size};
use optotype_stats::{median, quantile};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::timing::{Timed, time_paths};
use crate::editions::Edition;
use crate::options::flags::PathFlags;
use crate::options::wildcards::with_wildcards_expanded;
use crate::render::output::{Output, Status};
use crate::render::summary::Summary;
use crate::render::words::{count, kilobytes, smallest_text};
use crate::stack::delivery::{Sender, Source};
use crate::stack::reading::{Reader, Reading, score_lines};

const HEADER: [&str; 7] = [
    "filter",
    "setting",
    "sent",
    "decode + resize + encode",
    "total ms",
    "kB",
    "smallest text, on our charts",
];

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

#[derive(Serialize)]
struct TimedFrame {
    name: String,
    size: Size,
    /// `None` if the frame is too small for a chart.
    screen: Option<Screen>,
    settings: Vec<TimedSetting>,
}

/// One setting on one frame. Times are medians over the rounds.
#[derive(Serialize)]
struct TimedSetting {
    #[serde(flatten)]
    path: ImagePath,
    sent: Size,
    bytes: usize,
    decode_ms: f64,
    resize_ms: f64,
    encode_ms: f64,
    total_ms: f64,
    /// The fastest and the slowest round.
    total_range_ms: [f64; 2],
    /// What the pixel observer reads of charts of the frame's size.
    observer: Option<Reading>,
}

pub fn run(arguments: &Arguments) -> Result<Output> {
    if let Some(folder) = &arguments.save_frames {
        return save_frames(folder);
    }
    let paths = arguments.paths()?;
    // An impossible scale is the user's to mend; a screenshot too small for a chart is not.
    arguments.screen_of(Size::new(1000, 1000))?;

    let mut timed = Vec::new();
    if arguments.screenshots.is_empty() {
        for (name, file) in frames::generated() {
            timed.push(time_frame(
                Path::new(name),
                &file,
                &paths,
                arguments,
                &timed,
            )?);
        }
    }
    for name in &with_wildcards_expanded(&arguments.screenshots) {
        let file = read_limited(name, MAX_FILE_BYTES)?;
        timed.push(time_frame(name, &file, &paths, arguments, &timed)?);
    }
    Ok(output(arguments, &timed))
}

fn save_frames(folder: &Path) -> Result<Output> {
    let mut saved = Vec::new();
    for (name, file) in frames::generated() {
        let path = folder.join(format!("{name}.png"));
        write_whole(&path, &file)?;
        saved.push(path.display().to_string());
    }
    let json = json!({ "saved": saved });
    let mut summary = Summary::default();
    summary.lines(saved);
    Ok(Output::new(&json, summary.terminal(), Status::Clean))
}

impl Arguments {
    /// With every filter, unless some were chosen, or a stack's path was.
    fn paths(&self) -> Result<Vec<ImagePath>> {
        let edition = Edition::newest();
        let choice = self.path.choice();
        let settings = choice.settings(edition.defaults.calibrate.max_edges, edition)?;
        // Scripts count on every filter with the first edition's two presets.
        let is_plain = |name: &str| Edition::FIRST.path_preset(name).is_ok();
        if !choice.filter.is_empty() || !choice.preset.as_deref().is_none_or(is_plain) {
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
    arguments: &Arguments,
    earlier: &[TimedFrame],
) -> Result<TimedFrame> {
    let timings = time_paths(file, paths, arguments.rounds).at(name)?;
    let size = upright_size(file).at(name)?;
    let screen = arguments.screen_of(size).ok();
    // Legibility depends on the size alone.
    let readings = match earlier.iter().find(|frame| frame.size == size) {
        Some(same) => Vec::from_iter(same.settings.iter().map(|timed| timed.observer.clone())),
        None => screen
            .and_then(|screen| legibility(screen, paths, arguments.charts).ok())
            .unwrap_or_else(|| vec![None; paths.len()]),
    };

    let settings = timings.into_iter().zip(readings);
    Ok(TimedFrame {
        name: name.to_string_lossy().into(),
        size,
        screen,
        settings: Vec::from_iter(settings.map(|(timed, reading)| summarised(timed, reading))),
    })
}

fn summarised(timed: Timed, observer: Option<Reading>) -> TimedSetting {
    let Timed { path, sent, rounds } = timed;
    let milliseconds = |stage: fn(&StageTimes) -> Duration| -> Vec<f64> {
        rounds
            .iter()
            .map(|times| stage(times).as_secs_f64() * 1e3)
            .collect()
    };
    let typical = |stage| median(&milliseconds(stage)).unwrap_or(0.0);
    let totals = milliseconds(|times| times.decode + times.resize + times.encode);
    TimedSetting {
        path,
        sent: sent.size(),
        bytes: sent.bytes().len(),
        decode_ms: typical(|times| times.decode),
        resize_ms: typical(|times| times.resize),
        encode_ms: typical(|times| times.encode),
        total_ms: median(&totals).unwrap_or(0.0),
        total_range_ms: [0.0, 1.0].map(|share| quantile(&totals, share).unwrap_or(0.0)),
        observer,
    }
}

/// What the pixel observer reads of charts of this screen through each path, if it finds them.
fn legibility(screen: Screen, paths: &[ImagePath], charts: u16) -> Result<Vec<Option<Reading>>> {
    let edition = Edition::newest();
    let need_pt = edition.defaults.calibrate.need_pt;
    let spec = Spec::load(edition.defaults.calibrate.spec)?;
    let mut scored_by_path = vec![Vec::new(); paths.len()];
    for seed in 1..=u64::from(charts) {
        let chart = Chart::in_layout(edition.chart_layout, &spec, screen, seed, need_pt)?;
        let ladders = Sender::by_our_path(edition)
            .sweep(Source::Pixels(&chart.pixels()), paths)?
            .into_par_iter()
            .map(|sent| read_ladder(&sent.image.bytes, &chart))
            .collect::<Result<Vec<_>>>()?;
        for (scored, lines) in scored_by_path.iter_mut().zip(ladders) {
            if !lines.is_empty() {
                scored.push(score_lines(&lines));
            }
        }
    }
    let readings = paths.iter().zip(&scored_by_path).map(|(path, scored)| {
        let px_per_pt = f64::from(path.output_size(screen.pixels()).height) / screen.points()[1];
        Reading::of(scored, px_per_pt, need_pt, Reader::PixelObserver)
    });
    Ok(readings.collect())
}

fn output(arguments: &Arguments, frames: &[TimedFrame]) -> Output {
    let mut summary = Summary::default();
    for frame in frames {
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
        count(arguments.rounds.into(), "round"),
        count(arguments.charts.into(), "chart")
    ));
    let json = json!({"rounds": arguments.rounds, "charts": arguments.charts, "frames": frames});
    Output::new(&json, summary.terminal(), Status::Clean)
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
