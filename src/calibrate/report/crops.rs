//! Text or targets, cut from each setting's image and set side by side.

use image::imageops::crop_imm;
use maud::{Markup, html};
use optotype_base::error::Result;
use optotype_base::geom::{Delivered, Rect};
use optotype_image::{decode, encode_png};

use super::settings::setting_name;
use crate::calibrate::CalibrationResult;
use crate::calibrate::analysis::Setting;
use crate::calibrate::rows::census::Census;
use crate::calibrate::rows::{ImageRow, Run};

const MOST_CROPS: usize = 3;

/// A part of an image, and what it shows.
struct Part {
    bounds: Rect<Delivered>,
    caption: String,
}

/// Strings of the needed size and of the next two larger, or else the smallest targets.
fn parts_of(image: &ImageRow, run: &Run) -> Vec<Part> {
    let unit = run.census.as_ref().map_or("pt", Census::unit);
    let mut sized = Vec::new();
    for (line, bounds) in image.lines.iter().zip(&image.line_bounds) {
        let caption = format!("{} at {} {unit}", line.text, line.pt);
        let bounds = bounds.grown(0.15 * bounds.height());
        sized.extend((line.pt >= run.setup.need_pt).then_some((line.pt, Part { bounds, caption })));
    }
    for item in image
        .items
        .iter()
        .map(|sent| &sent.item)
        .filter(|_| image.lines.is_empty())
    {
        if let Some((size, bounds)) = item.size.zip(item.truth.bounds()) {
            let bounds = bounds.grown(0.5 * bounds.height().min(bounds.width()));
            let caption = match run.setup.pages {
                Some(_) => format!("{size:.0} pt"),
                None => format!("{size:.0} px in the original"),
            };
            sized.push((size, Part { bounds, caption }));
        }
    }
    sized.sort_by(|one, other| one.0.total_cmp(&other.0));
    sized.dedup_by_key(|(size, _)| *size);
    sized
        .into_iter()
        .take(MOST_CROPS)
        .map(|(_, part)| part)
        .collect()
}

pub fn section(result: &CalibrationResult) -> Result<Markup> {
    let CalibrationResult {
        run, calibration, ..
    } = result;
    let with_parts = |setting: &Setting| {
        run.images_of(setting.index)
            .find(|it| !parts_of(it, run).is_empty())
    };
    let shown: Vec<(&Setting, &ImageRow)> = calibration
        .settings
        .iter()
        .filter_map(|setting| Some((setting, with_parts(setting)?)))
        .collect();
    let is_examinee = run.setup.model.is_examinee();
    let heading = match &shown[..] {
        [] => return Ok(html! {}),
        [_] => "Close up, as the model gets it",
        [(_, first), ..] if first.lines.is_empty() && is_examinee => "A target at each setting",
        _ if run.setup.shots.is_some() => "The same targets at each setting",
        // These have a new chart for every call.
        _ if run.setup.search || is_examinee => "Text of the same size at each setting",
        _ => "The same text at each setting",
    };
    Ok(html! {
        h2 { (heading) }
        div.crops {
            @for (setting, image) in shown {
                @let (pixels, _) = decode(&result.folder.image(&image.file)?.bytes)?;
                figure {
                    figcaption { (setting_name(calibration, setting.path)) }
                    @for Part { bounds, caption } in parts_of(image, run) {
                        @if let Some(url) = cut(&pixels, &bounds) { img src=(url) alt=(caption); }
                        small.quiet { (caption) }
                    }
                }
            }
        }
    })
}

/// As a data URL; `None` if it lies outside the image.
pub fn cut<S: Copy>(pixels: &image::RgbImage, bounds: &Rect<S>) -> Option<String> {
    let [left, top] = [bounds.left, bounds.top].map(|edge| edge.round() as u32);
    let [width, height] = [bounds.width(), bounds.height()].map(|side| side.round() as u32);
    let part = crop_imm(pixels, left, top, width, height).to_image();
    (!part.is_empty()).then(|| encode_png(&part).data_url())
}
