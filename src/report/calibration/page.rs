//! A `calibrate` run's report.html.

use maud::{Markup, html};
use optotype_base::error::Result;

use super::settings::setting_name;
use super::{gallery, plots, search};
use crate::analysis::calibration::{Calibration, Setting};
use crate::analysis::reading::AtSize;
use crate::report::page;
use crate::report::summary::Summary;
use crate::report::words::rate;
use crate::run::calibrate::CalibrationResult;
use crate::schema::calibration::Run;

const ARROW_PLOT_EDGE: f64 = 540.0;
const BY_SIZE_HEADER: [&str; 9] = [
    "pt",
    "px",
    "read exactly",
    "character errors",
    "wrong",
    "omitted",
    "refused",
    "unparsed",
    "cut off",
];

pub fn html(result: &CalibrationResult, advice: &str, summary: &Summary) -> Result<String> {
    let CalibrationResult {
        folder,
        run,
        calibration,
    } = result;
    let body = html! {
        (gallery::styles(folder, run)?)
        @match &calibration.search {
            Some(summary) => (search::plot(run, calibration, summary)),
            None => (accuracy_plots(calibration)),
        }
        (summary.html())
        @if calibration.settings.iter().any(|setting| setting.pointing.is_some()) {
            (miss_plots(run, calibration))
        }
        details {
            summary { "Reading, size by size" }
            (by_size(calibration).html())
        }
        h2 { "The images as delivered" }
        (gallery::charts(run))
    };
    Ok(page::html("calibrate", advice, folder.created(), body))
}

fn figure(setting: &Setting, plot: Markup) -> Markup {
    html! {
        figure {
            figcaption { (setting.path) " (" (setting.sent) ")" }
            (plot)
        }
    }
}

fn accuracy_plots(calibration: &Calibration) -> Markup {
    let settings = &calibration.settings;
    html! {
        div.row {
            @for setting in settings {
                @let model = setting.reading.as_ref();
                @let observer = setting.observer.reading.as_ref();
                (figure(setting, plots::accuracy(model, observer, calibration.need_pt)))
            }
        }
        p.quiet {
            "Share of strings read exactly. "
            @if settings.iter().any(|setting| setting.reading.is_some()) {
                "Blue: the model, with 95% intervals and the fitted curve. "
            }
            "Grey dashes: the pixel observer. Dotted: the size needed."
        }
    }
}

fn miss_plots(run: &Run, calibration: &Calibration) -> Markup {
    html! {
        h2 { "Where the replies fell" }
        p.quiet {
            "Each arrow runs from a marker of the chart shown to the model's uncorrected reply."
        }
        div.row {
            @for setting in &calibration.settings {
                @if let Some(plot) = misses(run, setting) { (figure(setting, plot)) }
            }
        }
    }
}

/// The arrows of the first chart that has any, over that chart.
fn misses(run: &Run, setting: &Setting) -> Option<Markup> {
    let arrows = &setting.pointing.as_ref()?.arrows;
    let &(chart, ..) = arrows.first()?;
    let image = run.images.get(&(chart, setting.index))?;
    let long_edge = f64::from(setting.sent.long_edge());
    let [width, height] = setting
        .sent
        .sides()
        .map(|side| (side * ARROW_PLOT_EDGE / long_edge).round());
    let style =
        format!("width:{width}px;height:{height}px;background-size:100% 100%;image-rendering:auto");
    let shown = arrows
        .iter()
        .filter(|(of_chart, ..)| *of_chart == chart)
        .map(|&(_, marker, reply)| (marker, reply));
    Some(html! {
        div class=(gallery::class_of(image)) style=(style) {
            (plots::miss_arrows(setting.sent, shown))
        }
    })
}

fn by_size(calibration: &Calibration) -> Summary {
    let mut tables = Summary::default();
    for setting in &calibration.settings {
        let readers = [
            ("model", &setting.reading),
            ("pixel observer", &setting.observer.reading),
        ];
        for (reader, reading) in readers {
            let Some(reading) = reading else { continue };
            let title = format!("{}, {reader}", setting_name(calibration, setting.path));
            tables.table(title, &BY_SIZE_HEADER, reading.by_size.iter().map(size_row));
        }
    }
    tables
}

fn size_row(size: &AtSize) -> Vec<String> {
    vec![
        size.pt.to_string(),
        format!("{:.1}", size.px),
        rate(&size.accuracy),
        rate(&size.character_error),
        size.counts.wrong.to_string(),
        size.counts.omitted.to_string(),
        size.counts.refused.to_string(),
        size.counts.unparsed.to_string(),
        size.counts.cut_off.to_string(),
    ]
}
