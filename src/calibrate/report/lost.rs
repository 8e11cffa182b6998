//! What a model missed of a user's text: as it got it, beside the original.

use std::collections::BTreeSet;

use maud::{Markup, html};
use optotype_base::error::Result;
use optotype_base::geom::{Captured, Delivered, MapsRects, Rect, Transform};
use optotype_image::decode;

use super::crops::cut;
use super::figures::Figures;
use super::settings::setting_name;
use crate::calibrate::CalibrationResult;
use crate::calibrate::analysis::Setting;
use crate::calibrate::analysis::replies::score_reply;
use crate::calibrate::rows::{ImageRow, Measure, Run};
use crate::stack::reading::{Outcome, Scored};

const MOST_MISSES: usize = 2;
/// A crop takes in the string's neighbours, which are the app's own words. In the string's heights.
const SURROUNDINGS: [f64; 2] = [5.0, 1.0];

struct Miss<'a> {
    image: &'a ImageRow,
    original: &'a str,
    bounds: Rect<Delivered>,
    string: Scored,
}

/// From different screenshots and places, the largest text first. A reply that was refused or cut off says
/// nothing of the image.
fn misses_at<'a>(run: &'a Run, setting: &Setting) -> Vec<Miss<'a>> {
    let mut misses = Vec::new();
    for answer in run.answers(setting.index) {
        let image = answer.image;
        if let Some(original) = &image.original
            && answer.question.measure == Measure::Reading
        {
            let strings = score_reply(answer, &run.setup.spec.characters);
            for (string, &bounds) in strings.into_iter().zip(&image.line_bounds) {
                misses.push(Miss {
                    image,
                    original,
                    bounds,
                    string,
                });
            }
        }
    }
    misses.retain(|it| {
        matches!(
            it.string.outcome,
            Outcome::Wrong | Outcome::Omitted | Outcome::Unparsed
        )
    });
    misses.sort_by(|one, other| other.string.pt.total_cmp(&one.string.pt));
    let mut charts = BTreeSet::new();
    misses.retain(|miss| charts.insert(miss.image.chart));
    let mut places = BTreeSet::new();
    misses.retain(|miss| places.insert((miss.original, miss.bounds.top as u32)));
    misses.truncate(MOST_MISSES);
    misses
}

/// `None` if nothing was missed, or the run has no originals.
pub fn section(result: &CalibrationResult) -> Result<Option<Markup>> {
    let calibration = &result.calibration;
    let with_misses = |setting| (setting, misses_at(&result.run, setting));
    let mut settings = Vec::from_iter(calibration.settings.iter().map(with_misses));
    settings.retain(|(_, misses)| !misses.is_empty());
    if settings.is_empty() {
        return Ok(None);
    }
    Ok(Some(html! {
        h2 { "What is lost" }
        p.quiet { "The model was asked for the random string in the middle of each crop, which stands in place of your own words." }
        @for (setting, misses) in settings {
            h3 {
                "At " (setting_name(calibration, setting.path))
                @if let Some(read) = setting.text_read { ", it reads " (Figures::Plain.text_read(read)) " of your text" }
            }
            @for miss in misses { (side_by_side(result, &miss)?) }
        }
    }))
}

fn side_by_side(result: &CalibrationResult, miss: &Miss<'_>) -> Result<Markup> {
    let pixels_of = |file: &str| -> Result<_> { Ok(decode(&result.folder.image(file)?.bytes)?.0) };
    let (sent, original) = (pixels_of(&miss.image.file)?, pixels_of(miss.original)?);
    let [sent_sides, original_sides] =
        [&sent, &original].map(|it| [it.width(), it.height()].map(f64::from));
    let setup = &result.run.setup;
    // Another program may have cropped or padded it.
    let measured = miss.image.to_screen.filter(|_| setup.through.is_some());
    let to_original: Transform<Delivered, Captured> = match measured {
        Some(to_screen) => {
            to_screen.then(&Transform::resizing(setup.screen.points(), original_sides))
        }
        None => Transform::resizing(sent_sides, original_sides),
    };
    let bounds = miss.bounds;
    let [across, down] = SURROUNDINGS.map(|heights| heights * bounds.height());
    // Whole pixels, so that the two crops show the same part.
    let part = Rect::new(
        (bounds.left - across).floor().max(0.0),
        (bounds.top - down).floor().max(0.0),
        (bounds.right + across).ceil(),
        (bounds.bottom + down).ceil(),
    );
    let Scored {
        truth, pt, given, ..
    } = &miss.string;
    let verdict = given
        .as_ref()
        .map_or("not read".into(), |it| format!("read as {it}"));
    let as_sent = format!(
        "As the model got it: {truth} at {pt} {}, {verdict}",
        result.calibration.unit()
    );
    let crops = [
        (cut(&sent, &part), as_sent),
        (
            cut(&original, &to_original.apply_rect(&part)),
            "The original".into(),
        ),
    ];
    Ok(html! {
        div.lost {
            @for (url, caption) in crops {
                figure {
                    @if let Some(url) = url { img src=(url) alt=(caption); }
                    small.quiet { (caption) }
                }
            }
        }
    })
}
