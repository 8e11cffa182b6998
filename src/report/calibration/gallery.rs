//! The delivered images at true size, with zoomed crops and truth beside reply.

use maud::{Markup, PreEscaped, html};
use optotype_base::error::Result;
use optotype_base::geom::{Delivered, Rect, Size};

use crate::analysis::reading::{Outcome, Scored, score_lines, score_reply};
use crate::schema::calibration::{Answer, ImageRow, Measure, Run};
use crate::store::RunFolder;

/// Keeps the page to a size that opens quickly. The run folder has every image.
const MOST_CHARTS: usize = 20;
const CROP_HEIGHT: f64 = 40.0;

fn own_class(image: &ImageRow) -> String {
    format!("i{}-{}", image.chart, image.setting)
}

pub fn class_of(image: &ImageRow) -> String {
    format!("picture {}", own_class(image))
}

/// Each image is embedded once, as a class, however often it is shown.
pub fn styles(folder: &RunFolder, run: &Run) -> Result<Markup> {
    let mut rules = String::new();
    for image in run
        .images
        .values()
        .filter(|image| image.chart < MOST_CHARTS)
    {
        let url = folder.image(&image.file)?.data_url();
        rules += &format!(".{}{{background-image:url({url})}}", own_class(image));
    }
    Ok(html! { style { (PreEscaped(rules)) } })
}

pub fn charts(run: &Run) -> Markup {
    let total = run.charts();
    html! {
        @for chart in 0..total.min(MOST_CHARTS) {
            @let seed = run.setup.seed.wrapping_add(chart as u64);
            details open[chart == 0] {
                summary { "Chart " (chart + 1) " of " (total) ", seed " (seed) }
                @for image in run.images.values().filter(|image| image.chart == chart) {
                    (entry(run, image))
                }
            }
        }
    }
}

fn entry(run: &Run, image: &ImageRow) -> Markup {
    let answers: Vec<Answer<'_>> = run
        .answers(image.setting)
        .filter(|answer| answer.image.chart == image.chart)
        .collect();
    let by_model = answers
        .iter()
        .find(|answer| answer.question.measure == Measure::Reading)
        .map(|&answer| score_reply(answer, &run.setup.spec.characters));
    let size = image.info.size;
    let true_size = format!("width:{}px;height:{}px", size.width, size.height);
    html! {
        h3 { (run.setup.settings[image.setting]) ": " (size) ", " (image.info.bytes) " bytes" }
        div.row {
            div.scroll { div class=(class_of(image)) style=(true_size) {} }
            div style="flex:1;min-width:380px" {
                (strings_table(image, by_model.as_deref()))
                @for answer in answers {
                    details {
                        summary { "Raw " (answer.question.measure) " reply" }
                        pre.quiet { (answer.question.prompt) }
                        pre { (answer.reply.text) }
                    }
                }
            }
        }
    }
}

fn strings_table(image: &ImageRow, by_model: Option<&[Scored]>) -> Markup {
    let by_observer = score_lines(&image.lines);
    html! {
        table {
            tr {
                th { "pt" }
                th { "zoomed" }
                th { "truth" }
                @if by_model.is_some() { th { "model" } }
                th { "observer" }
            }
            @for (index, (row, bounds)) in by_observer.iter().zip(&image.line_bounds).enumerate() {
                tr {
                    td { (row.pt) }
                    td { div class=(class_of(image)) style=(crop(bounds, image.info.size)) {} }
                    td { code { (row.truth) } }
                    @if let Some(by_model) = by_model { td { (verdict(&by_model[index])) } }
                    td { (verdict(row)) }
                }
            }
        }
    }
}

/// The style that shows only `bounds` of an image, zoomed by a whole number.
fn crop(bounds: &Rect<Delivered>, image: Size) -> String {
    let area = bounds.grown(1.0);
    let zoom = (CROP_HEIGHT / area.height()).round().max(1.0);
    let zoomed = |length: f64| length.round() * zoom;
    let [width, height] = image.sides().map(zoomed);
    format!(
        "width:{}px;height:{}px;background-size:{width}px {height}px;\
         background-position:-{}px -{}px",
        zoomed(area.width()),
        zoomed(area.height()),
        zoomed(area.left),
        zoomed(area.top)
    )
}

fn verdict(row: &Scored) -> Markup {
    html! {
        @match (row.outcome, &row.given) {
            (Outcome::Correct, Some(given)) => code.good { (given) " ✓" },
            (_, Some(given)) => code.bad { (given) " ✗" },
            (outcome, None) => span.quiet { (outcome) },
        }
    }
}
