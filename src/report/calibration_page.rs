//! A `calibrate` run's report.html.

use maud::{Markup, html};
use optotype_base::error::Result;

use crate::analysis::calibration::{Calibration, Setting};
use crate::report::calibration::setting_name;
use crate::report::summary::Summary;
use crate::report::words::rate;
use crate::report::{gallery, page, plots};
use crate::schema::calibration::Run;
use crate::store::RunFolder;

const ARROW_PLOT_EDGE: f64 = 540.0;

pub fn html(
    folder: &RunFolder,
    run: &Run,
    calibration: &Calibration,
    advice: &str,
    summary: &Summary,
) -> Result<String> {
    let settings = &calibration.settings;
    let caption =
        |setting: &Setting| html! { figcaption { (setting.path) " (" (setting.sent) ")" } };
    let body = html! {
        (gallery::styles(folder, run)?)
        div.row {
            @for setting in settings {
                figure { (caption(setting)) (plots::accuracy(setting.reading.as_ref(), setting.observer.reading.as_ref(), calibration.need_pt)) }
            }
        }
        p.quiet {
            "Share of strings read exactly. "
            @if settings.iter().any(|setting| setting.reading.is_some()) { "Blue: the model, with 95% intervals and the fitted curve. " }
            "Grey dashes: the pixel observer. Dotted: the size needed."
        }
        (summary.html())
        @if settings.iter().any(|setting| setting.pointing.is_some()) {
            h2 { "Where the replies fell" }
            p.quiet { "Each arrow runs from a marker of the chart shown to the model's uncorrected reply." }
            div.row { @for setting in settings { @if let Some(plot) = misses(run, setting) { figure { (caption(setting)) (plot) } } } }
        }
        details { summary { "Reading, size by size" } (by_size(calibration).html()) }
        h2 { "The images as delivered" }
        @for chart in 0..calibration.charts.min(gallery::MOST_CHARTS) {
            details open[chart == 0] {
                summary { "Chart " (chart + 1) " of " (calibration.charts) ", seed " (calibration.seed.wrapping_add(chart as u64)) }
                @for image in run.images.values().filter(|image| image.chart == chart) { (gallery::entry(run, image)) }
            }
        }
    };
    Ok(page::html("calibrate", advice, folder.created(), body))
}

fn misses(run: &Run, setting: &Setting) -> Option<Markup> {
    let arrows = &setting.pointing.as_ref()?.arrows;
    let image = run.images.get(&(arrows.first()?.0, setting.index))?;
    let [width, height] = setting
        .sent
        .sides()
        .map(|side| (side * ARROW_PLOT_EDGE / f64::from(setting.sent.long_edge())).round());
    let shown = arrows
        .iter()
        .filter(|(chart, ..)| *chart == image.chart)
        .map(|&(_, marker, reply)| (marker, reply));
    Some(html! {
        div class=(gallery::class_of(image)) style={ "width:" (width) "px;height:" (height) "px;background-size:100% 100%;image-rendering:auto" } {
            (plots::miss_arrows(setting.sent, shown))
        }
    })
}

fn by_size(calibration: &Calibration) -> Summary {
    let mut tables = Summary::default();
    for setting in &calibration.settings {
        for (reader, reading) in [
            ("model", &setting.reading),
            ("pixel observer", &setting.observer.reading),
        ] {
            let rows = reading
                .iter()
                .flat_map(|reading| &reading.by_size)
                .map(|size| {
                    let counts = [
                        size.counts.wrong,
                        size.counts.omitted,
                        size.counts.refused,
                        size.counts.unparsed,
                        size.counts.cut_off,
                    ];
                    let cells = [
                        size.pt.to_string(),
                        format!("{:.1}", size.px),
                        rate(&size.accuracy),
                        rate(&size.character_error),
                    ];
                    cells
                        .into_iter()
                        .chain(counts.map(|count| count.to_string()))
                        .collect()
                });
            let header = [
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
            tables.table(
                format!("{}, {reader}", setting_name(calibration, setting)),
                &header,
                rows,
            );
        }
    }
    tables
}
