//! The delivered images at true size, with zoomed crops and truth beside reply.

use maud::{Markup, PreEscaped, html};
use optotype_base::error::Result;
use optotype_base::geom::{Delivered, Rect, Size};

use crate::analysis::reading::{Outcome, Scored, score_lines, score_reply};
use crate::schema::calibration::{ImageRow, Measure, Run};
use crate::store::RunFolder;

/// Keeps the page to a size that opens quickly. The run folder has every image.
pub const MOST_CHARTS: usize = 20;
const CROP_HEIGHT: f64 = 40.0;

pub fn class_of(image: &ImageRow) -> String {
    format!("picture i{}-{}", image.chart, image.setting)
}

/// Each image is embedded once, as a class, however often it is shown.
pub fn styles(folder: &RunFolder, run: &Run) -> Result<Markup> {
    let shown = run
        .images
        .values()
        .filter(|image| image.chart < MOST_CHARTS);
    let rules = shown.map(|image| {
        Ok(format!(
            ".i{}-{}{{background-image:url({})}}",
            image.chart,
            image.setting,
            folder.image(&image.file)?.data_url()
        ))
    });
    Ok(html! { style { (PreEscaped(rules.collect::<Result<String>>()?)) } })
}

fn crop_style(bounds: &Rect<Delivered>, image: Size) -> String {
    let area = bounds.grown(1.0);
    let zoom = (CROP_HEIGHT / area.height()).round().max(1.0);
    let [width, height] = image.sides().map(|side| side * zoom);
    let [left, top, across, down] =
        [area.left, area.top, area.width(), area.height()].map(|length| length.round() * zoom);
    format!(
        "width:{across}px;height:{down}px;background-size:{width}px {height}px;background-position:-{left}px -{top}px"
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

pub fn entry(run: &Run, image: &ImageRow) -> Markup {
    let answers = || {
        run.answers(image.setting)
            .filter(|answer| answer.image.chart == image.chart)
    };
    let read = answers()
        .find(|answer| answer.question.measure == Measure::Reading)
        .map(|answer| score_reply(answer, &run.setup.spec.characters));
    let size = image.info.size;
    html! {
        h3 { (run.setup.settings[image.setting]) ": " (size) ", " (image.info.bytes) " bytes" }
        div.row {
            div.scroll { div class=(class_of(image)) style={ "width:" (size.width) "px;height:" (size.height) "px" } {} }
            div style="flex:1;min-width:380px" {
                table {
                    tr { th { "pt" } th { "zoomed" } th { "truth" } @if read.is_some() { th { "model" } } th { "observer" } }
                    @for (index, (row, bounds)) in score_lines(&image.lines).iter().zip(&image.line_bounds).enumerate() {
                        tr {
                            td { (row.pt) }
                            td { div class=(class_of(image)) style=(crop_style(bounds, size)) {} }
                            td { code { (row.truth) } }
                            @if let Some(read) = &read { td { (verdict(&read[index])) } }
                            td { (verdict(row)) }
                        }
                    }
                }
                @for answer in answers() {
                    details { summary { "Raw " (answer.question.measure) " reply" } pre.quiet { (answer.question.prompt) } pre { (answer.reply.text) } }
                }
            }
        }
    }
}
