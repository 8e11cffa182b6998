//! A `calibrate` run's report.html.

use maud::{Markup, html};
use optotype_base::error::Result;

use super::advice::Advice;
use super::figures::{ABOUT_RANGES, Figures};
use super::pixel_table::pixel_results;
use super::settings::setting_name;
use super::{
    conversation, cost_plot, crops, gallery, lost, model_tables, overview, own_tables, plots,
    search, subject,
};
use crate::calibrate::CalibrationResult;
use crate::calibrate::analysis::{Calibration, Setting};
use crate::calibrate::rows::Run;
use crate::render::arrows::Arrow;
use crate::render::summary::Summary;
use crate::render::words::rate;
use crate::render::{arrows, page};
use crate::stack::reading::{AtSize, Reading};

const ARROW_PLOT_EDGE: f64 = 540.0;
const BY_SIZE_HEADER: [&str; 8] = [
    "px",
    "read exactly",
    "character errors",
    "wrong",
    "omitted",
    "refused",
    "unparsed",
    "cut off",
];

pub fn html(
    result: &CalibrationResult,
    headline: &str,
    advice: &Advice,
    overview: &Summary,
    findings: &Summary,
) -> Result<String> {
    let CalibrationResult {
        folder,
        run,
        calibration,
    } = result;
    let body = html! {
        p.lines { (advice.remarks.join("\n")) }
        @if let Some(line) = &advice.config { pre.config { (line) } }
        @if let Some(plot) = cost_plot::plot(calibration) { (plot) }
        @match lost::section(result)? {
            Some(lost) => (lost),
            None => (crops::section(result)?),
        }
        h2 { "The figures" }
        (overview.html())
        (findings.html())
        h2 { "In detail" }
        (folded_details(run, calibration))
        (gallery::styles(folder, run)?)
    };
    Ok(page::html(
        &subject::of(calibration),
        headline,
        folder.created(),
        body,
    ))
}

fn folded_details(run: &Run, calibration: &Calibration) -> Markup {
    let settings = &calibration.settings;
    let is_of_charts = run.setup.point_form().is_none();
    let tables = |add: &dyn Fn(&mut Summary)| {
        let mut summary = Summary::default();
        add(&mut summary);
        summary.html()
    };
    html! {
        @if overview::was_answered(calibration) {
            (page::folded("How sure each figure is", html! {
                p {
                    (ABOUT_RANGES)
                    @if calibration.certified.is_some() {
                        " Confirmation is a test of its own, so a range may reach below what it showed."
                    }
                }
                (tables(&|it| overview::add_tables(it, calibration, Figures::WithIntervals)))
            }))
        }
        @if let Some(summary) = &calibration.search {
            (page::folded("The way that the search took", html! {
                (search::plot(run, calibration, summary))
                (tables(&|it| search::add_table(it, calibration)))
            }))
        }
        @if settings.iter().any(|setting| setting.clicks().is_some()) {
            (page::folded("Clicks, by size and by kind", tables(&|it| own_tables::add_breakdowns(it, calibration, Figures::WithIntervals))))
        }
        @if settings.iter().any(|setting| setting.markers.is_some()) {
            (page::folded("Pointing", html! {
                (tables(&|it| model_tables::add_pointing(it, calibration)))
                @if settings.iter().any(|it| it.pointing.is_some()) { (miss_plots(run, calibration)) }
            }))
        }
        @if is_of_charts || settings.iter().any(|setting| setting.reading.is_some()) {
            (page::folded("Reading, size by size", html! {
                @if !run.setup.search { (accuracy_plots(calibration)) }
                (tables(&|it| model_tables::add_reading(it, calibration)))
                (by_size(calibration).html())
                p.quiet { (ABOUT_RANGES) }
            }))
        }
        @if overview::was_answered(calibration) {
            (page::folded("Tokens and time", tables(&|it| model_tables::add_cost(it, calibration))))
            @if is_of_charts {
                (page::folded("What the pixel observer read", pixel_results(run, calibration).html()))
            }
        }
        @if let Some(section) = conversation::section(run) { (section) }
        (page::folded("The images as they were sent", gallery::charts(run)))
    }
}

fn figure(setting: &Setting, plot: Markup) -> Markup {
    html! {
        figure {
            figcaption { (setting.path) " (" (setting.sent) ")" }
            (plot)
        }
    }
}

/// What the observer read of a chart says nothing of a user's pages.
fn observed<'a>(calibration: &Calibration, setting: &'a Setting) -> Option<&'a Reading> {
    let reading = setting.observer.reading.as_ref();
    reading.filter(|_| calibration.pages.is_none())
}

fn accuracy_plots(calibration: &Calibration) -> Markup {
    let settings = &calibration.settings;
    html! {
        div.row {
            @for setting in settings {
                @let model = setting.reading.as_ref();
                @let observer = observed(calibration, setting);
                (figure(setting, plots::accuracy(model, observer, calibration.need_pt, calibration.unit())))
            }
        }
        p.quiet {
            "Share of strings read exactly. "
            @if settings.iter().any(|setting| setting.reading.is_some()) {
                "Blue: the model, with 95% intervals and the fitted curve. "
            }
            @if calibration.pages.is_none() {
                "Grey dashes: the pixel observer, on our charts. "
            }
            "The upright line is the size needed."
        }
    }
}

fn miss_plots(run: &Run, calibration: &Calibration) -> Markup {
    html! {
        h3 { "Where the replies fell" }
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
    let [width, height] = setting.sent.sides();
    let shown_width = (width * ARROW_PLOT_EDGE / long_edge).round();
    let shown: Vec<Arrow> = arrows
        .iter()
        .filter(|(of_chart, ..)| *of_chart == chart)
        .map(|&(_, from, to)| Arrow {
            from,
            to,
            is_predicted: false,
        })
        .collect();
    Some(html! {
        svg class=(gallery::class_of(&image.file)) width=(shown_width) viewBox={ "0 0 " (width) " " (height) }
            role="img" aria-label="Miss arrows"
        {
            (arrows::drawn(setting.sent, &shown))
        }
    })
}

fn by_size(calibration: &Calibration) -> Summary {
    let mut tables = Summary::default();
    let size = if calibration.unit() == "pt" {
        "pt"
    } else {
        "px at full size"
    };
    let header = [&[size][..], &BY_SIZE_HEADER].concat();
    for setting in &calibration.settings {
        let readers = [
            ("model", setting.reading.as_ref()),
            ("pixel observer", observed(calibration, setting)),
        ];
        for (reader, reading) in readers {
            let Some(reading) = reading else { continue };
            let title = format!("{}, {reader}", setting_name(calibration, setting.path));
            tables.table(title, &header, reading.by_size.iter().map(size_row));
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
