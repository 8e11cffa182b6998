//! The delivered images at true size where that fits, with zoomed crops and truth beside reply.

use std::collections::BTreeSet;

use maud::{Markup, PreEscaped, html};
use optotype_base::error::Result;
use optotype_base::geom::{Delivered, Rect, Size};

use crate::calibrate::analysis::hits::ScoredItem;
use crate::calibrate::analysis::replies::score_reply;
use crate::calibrate::rows::item::{PointForm, Truth};
use crate::calibrate::rows::{Answer, ImageRow, Measure, Run};
use crate::render::table::{self, Cell};
use crate::stack::reading::{Outcome, Scored, score_lines};
use crate::store::RunFolder;

/// Keeps the page to a size that opens quickly. The run folder has every image.
const MOST_CHARTS: usize = 20;
const CROP_HEIGHT: f64 = 40.0;

/// A file is named by its hash, whose start is enough.
fn own_class(file: &str) -> String {
    let hash: String = file.chars().take_while(char::is_ascii_hexdigit).collect();
    format!("i{hash:.16}")
}

pub fn class_of(file: &str) -> String {
    format!("picture {}", own_class(file))
}

/// Each image is embedded once, as a class, however often it is shown.
pub fn styles(folder: &RunFolder, run: &Run) -> Result<Markup> {
    let mut files = BTreeSet::new();
    let shown = charts_shown(run);
    for image in run.images.values().filter(|it| shown.contains(&it.chart)) {
        files.insert(&image.file);
        files.extend(image.items.iter().map(|sent| &sent.file));
    }
    let mut rules = String::new();
    for file in files {
        let url = folder.image(file)?.data_url();
        rules += &format!(".{}{{background-image:url({url})}}", own_class(file));
    }
    Ok(html! { style { (PreEscaped(rules)) } })
}

fn charts_shown(run: &Run) -> Vec<usize> {
    run.charts_drawn().into_iter().take(MOST_CHARTS).collect()
}

pub fn charts(run: &Run) -> Markup {
    let total = run.charts();
    let is_of_charts = run.setup.point_form().is_none();
    let first_seed = run.setup.edition.first_seed(run.setup.seed);
    let has_one_seed = is_of_charts && !run.setup.model.is_examinee();
    html! {
        @if total > MOST_CHARTS {
            p.quiet { "These are the first " (MOST_CHARTS) ". The run's folder has them all." }
        }
        @for (place, chart) in charts_shown(run).into_iter().enumerate() {
            @let seed = first_seed.wrapping_add(chart as u64);
            details {
                summary {
                    (if is_of_charts { "Chart " } else { "Screenshot " }) (place + 1) " of " (total)
                    @if has_one_seed { ", seed " (seed) }
                }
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
    let true_size = format!("width:{0}px;aspect-ratio:{0}/{1}", size.width, size.height);
    html! {
        h3 { (run.setup.settings[image.setting]) ": " (size) ", " (image.info.bytes) " bytes" }
        div.row {
            a class=(class_of(&image.file)) style=(true_size) href={ "images/" (image.file) }
                aria-label="The image at its true size" {}
            div.rest {
                @if !image.lines.is_empty() { (strings_table(run, image, by_model.as_deref())) }
                @for answer in answers {
                    details {
                        @match run.setup.point_form().and_then(|form| item(answer, form)) {
                            Some(item) => (item),
                            None => summary { "Raw " (answer.question.measure) " reply" },
                        }
                        pre.quiet { (answer.question.prompt) }
                        pre { (answer.reply.text) }
                    }
                }
            }
        }
    }
}

/// Its outcome, and its own image with the target and the click drawn on it.
fn item(answer: Answer<'_>, form: PointForm) -> Option<Markup> {
    let sent = answer.item?;
    let scored = ScoredItem::of(answer, form)?;
    let Size { width, height } = sent.sent;
    let truth = match &sent.item.truth {
        Truth::IsOn(true) => ", which is on".into(),
        Truth::IsOn(false) => ", which is off".into(),
        Truth::Number(number) => format!(", whose box is {number}"),
        Truth::Absent => ", which is absent".into(),
        Truth::Boxes(_) | Truth::Polygon(_) => String::new(),
    };
    Some(html! {
        summary {
            (sent.item.name) (truth) ": "
            b.(if scored.is_hit() { "good" } else { "bad" }) { (scored.outcome) }
        }
        svg class=(class_of(&sent.file)) width=(width) viewBox={ "0 0 " (width) " " (height) }
            fill="none" stroke-width="3"
        {
            @if let Some(it) = sent.item.truth.bounds() {
                rect x=(it.left) y=(it.top) width=(it.width()) height=(it.height()) stroke="#12b347" {}
            }
            @if let Some(at) = scored.click { circle cx=(at.x) cy=(at.y) r="6" stroke="#f0148c" {} }
        }
    })
}

fn strings_table(run: &Run, image: &ImageRow, by_model: Option<&[Scored]>) -> Markup {
    let by_observer = score_lines(&image.lines);
    let mut readers = Vec::from_iter(by_model.map(|strings| ("model", strings)));
    if run.setup.pages.is_none() {
        readers.push(("observer", &by_observer));
    }
    let mut header = vec!["size", "zoomed", "truth"];
    header.extend(readers.iter().map(|(reader, _)| reader));
    let mut rows = Vec::new();
    for (index, (string, bounds)) in by_observer.iter().zip(&image.line_bounds).enumerate() {
        let mut row = vec![
            Cell::text(&string.pt.to_string()),
            Cell::picture(crop(image, bounds)),
            Cell::styled(&string.truth, html! { code { (string.truth) } }),
        ];
        row.extend(readers.iter().map(|(_, strings)| verdict(&strings[index])));
        rows.push(row);
    }
    table::html(&header, &rows)
}

/// Only `bounds` of an image, zoomed by a whole number where that fits.
fn crop(image: &ImageRow, bounds: &Rect<Delivered>) -> Markup {
    let area = bounds.grown(1.0);
    let zoom = (CROP_HEIGHT / area.height()).round().max(1.0);
    let [width, height] = [area.width(), area.height()].map(f64::round);
    // In hundredths of the frame's width, so that all of it shrinks together.
    let scaled = |length: f64| format!("{:.2}cqw", 100.0 * length.round() / width);
    let [image_width, image_height] = image.info.size.sides().map(scaled);
    let [left, top] = [-area.left, -area.top].map(scaled);
    let style = format!(
        "aspect-ratio:{width}/{height};background-size:{image_width} {image_height};\
         background-position:{left} {top}"
    );
    html! {
        div.crop style={ "width:" (width * zoom) "px" } {
            div class=(class_of(&image.file)) style=(style) {}
        }
    }
}

fn verdict(string: &Scored) -> Cell {
    let (look, text) = match (string.outcome, &string.given) {
        (Outcome::Correct, Some(given)) => ("good", format!("{given} ✓")),
        (_, Some(given)) => ("bad", format!("{given} ✗")),
        (outcome, None) => ("quiet", outcome.to_string()),
    };
    Cell::styled(&text, html! { code.(look) { (text) } })
}
