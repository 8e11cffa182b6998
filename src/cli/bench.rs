//! `optotype bench`

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::{Args, value_parser};
use optotype_base::error::AtPath;
use optotype_base::files::{read_limited, write_whole};
use optotype_base::geom::Size;
use optotype_chart::screen::Screen;
use optotype_chart::target::frames;
use optotype_image::{Filter, ImagePath, MAX_FILE_BYTES, decode_upright};
use serde_json::json;

use crate::cli::options::PathFlags;
use crate::report::summary::Summary;
use crate::report::words::{count, smallest_text};
use crate::report::{Output, Status};
use crate::run::bench::{legibility, time};

const FILTERS: [Filter; 5] = [
    Filter::Lanczos,
    Filter::Bicubic,
    Filter::Bilinear,
    Filter::Box,
    Filter::Nearest,
];

#[derive(Args)]
pub struct Arguments {
    /// Your own screenshots [default: three generated frames]
    screenshots: Vec<PathBuf>,
    /// Their pixels per point, which text sizes depend on [default: that of a screen preset of their size, or 1]
    #[arg(long)]
    scale: Option<f64>,
    /// Timed runs of each setting
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u16).range(1..), value_name = "N")]
    rounds: u16,
    /// Charts that the pixel observer reads at each setting
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u64).range(1..=500), value_name = "N")]
    charts: u64,
    /// Write the generated frames into this folder, and time nothing
    #[arg(long, conflicts_with = "screenshots", value_name = "DIR")]
    save_frames: Option<PathBuf>,
    #[command(flatten)]
    path: PathFlags,
}

impl Arguments {
    fn paths(&self) -> anyhow::Result<Vec<ImagePath>> {
        let settings = self.path.settings(&[512, 1024, 1536])?;
        let filters = if self.path.filter.is_empty() {
            &FILTERS[..]
        } else {
            &[]
        };
        let each = filters.iter().flat_map(|&filter| {
            settings.iter().map(move |&path| {
                let mut path = path;
                path.filter = filter;
                path
            })
        });
        Ok(if filters.is_empty() {
            settings
        } else {
            each.collect()
        })
    }

    fn screen_of(&self, size: Size) -> optotype_base::error::Result<Screen> {
        let presets = Screen::presets()
            .into_values()
            .filter_map(|geometry| geometry.parse::<Screen>().ok());
        let sides = |size: Size| [size.long_edge(), size.short_edge()];
        let known = presets
            .filter(|preset| sides(preset.pixels()) == sides(size))
            .map(|preset| preset.scale());
        Screen::new(
            size,
            (self.scale.into_iter().chain(known).next().unwrap_or(1.0) * 1000.0).round() as u32,
        )
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    if let Some(folder) = &arguments.save_frames {
        let mut saved = Vec::new();
        for (name, file) in frames::generated() {
            let path = folder.join(format!("{name}.png"));
            write_whole(&path, &file)?;
            saved.push(path.display().to_string());
        }
        return Ok(Output::new(
            &json!({"saved": saved}),
            saved.join("\n"),
            Status::Clean,
        ));
    }
    let paths = arguments.paths()?;
    // An impossible --scale is the user's to mend; a screenshot too small for a chart is not.
    arguments.screen_of(Size::new(1000, 1000))?;
    let generated = if arguments.screenshots.is_empty() {
        frames::generated()
    } else {
        Vec::new()
    };
    let own = arguments
        .screenshots
        .iter()
        .map(|path| (path.clone(), read_limited(path, MAX_FILE_BYTES)));
    let (mut summary, mut frames, mut read) = (Summary::default(), Vec::new(), BTreeMap::new());
    for (name, file) in generated
        .into_iter()
        .map(|(name, file)| (name.into(), Ok(file)))
        .chain(own)
    {
        let file = file?;
        let size = Size::from(<[u32; 2]>::from(
            decode_upright(&file).at(&name)?.dimensions(),
        ));
        let screen = arguments.screen_of(size).ok();
        let readings = read
            .entry(size.to_string())
            .or_insert_with(|| legibility(screen?, &paths, arguments.charts).ok());
        let (mut rows, mut settings) = (Vec::new(), Vec::new());
        for (index, path) in paths.iter().enumerate() {
            let timed = time(&file, path, arguments.rounds.into()).at(&name)?;
            let reading = readings
                .as_ref()
                .and_then(|readings| readings[index].as_ref());
            let [fastest, slowest] = timed.total_range_ms;
            rows.push(vec![
                path.filter.to_string(),
                path.to_string(),
                timed.sent.to_string(),
                format!(
                    "{:.1} + {:.1} + {:.1}",
                    timed.decode_ms, timed.resize_ms, timed.encode_ms
                ),
                format!("{:.1} ({fastest:.1} to {slowest:.1})", timed.total_ms),
                format!("{:.0}", timed.bytes as f64 / 1000.0),
                smallest_text(reading),
            ]);
            settings.push(json!(timed));
            settings[index]["observer"] = json!(reading);
        }
        let scale = screen
            .map(|screen| format!(", text sizes at scale {}", screen.scale()))
            .unwrap_or_default();
        let header = [
            "filter",
            "setting",
            "sent",
            "decode + resize + encode",
            "total ms",
            "kB",
            "smallest text in the pixels",
        ];
        summary.table(format!("{}: {size}{scale}", name.display()), &header, rows);
        frames.push(json!({"name": name.to_string_lossy(), "size": size, "screen": screen, "settings": settings}));
    }
    summary.text(format!(
        "Times are on one thread, in memory: the median of {}, and their range. Text is read by the pixel observer \
         (template matching, not a model) from {} of the same size; a model needs larger text. Intervals are 95%.",
        count(arguments.rounds.into(), "round"),
        count(arguments.charts as usize, "chart")
    ));
    let json = json!({"rounds": arguments.rounds, "charts": arguments.charts, "frames": frames});
    Ok(Output::new(&json, summary.terminal(), Status::Clean))
}
