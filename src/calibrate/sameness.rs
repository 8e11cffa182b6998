//! Whether a stack still delivers the image that a run has stored.

use image::RgbImage;
use optotype_base::error::Result;
use optotype_base::geom::{Delivered, Rect};
use optotype_image::{Encoded, decode};

use super::rows::ImageRow;

const MARKER_SLACK_PX: f64 = 0.1;

/// The bytes may differ for no reason that matters: a phone shows its clock, and some encoders
/// write the time. So the encoding, the markers' places and the text's pixels are compared.
pub fn is_same_delivery(
    stored: &ImageRow,
    stored_file: &Encoded,
    fresh: &ImageRow,
    fresh_file: &Encoded,
) -> Result<bool> {
    if !has_same_truth(stored, fresh) {
        return Ok(false);
    }
    if stored.file == fresh.file {
        return Ok(true);
    }
    if !has_same_encoding(stored, fresh) || !has_same_markers(stored, fresh) {
        return Ok(false);
    }
    let (before, _) = decode(&stored_file.bytes)?;
    let (now, _) = decode(&fresh_file.bytes)?;
    Ok(stored
        .line_bounds
        .iter()
        .all(|bounds| agree_within(bounds, &before, &now)))
}

/// A user's page may have changed. A labelled screenshot has nothing but its file to go by.
fn has_same_truth(one: &ImageRow, other: &ImageRow) -> bool {
    let strings =
        |row: &ImageRow| Vec::from_iter(row.lines.iter().map(|it| (it.text.clone(), it.pt)));
    let items = |row: &ImageRow| {
        let items = row.items.iter().map(|sent| &sent.item);
        Vec::from_iter(items.map(|it| (it.question.prompt.clone(), it.truth.clone())))
    };
    let can_be_compared = !one.lines.is_empty() || one.file == other.file;
    can_be_compared && strings(one) == strings(other) && items(one) == items(other)
}

fn has_same_encoding(one: &ImageRow, other: &ImageRow) -> bool {
    one.info.size == other.info.size
        && one.info.encoding() == other.info.encoding()
        && one.info.chroma == other.info.chroma
}

fn has_same_markers(one: &ImageRow, other: &ImageRow) -> bool {
    let mut pairs = one.found.iter().zip(&other.found);
    one.found.len() == other.found.len()
        && pairs.all(|(a, b)| a.at.distance(b.at) <= MARKER_SLACK_PX)
}

fn agree_within(bounds: &Rect<Delivered>, one: &RgbImage, other: &RgbImage) -> bool {
    let columns = bounds.left as u32..bounds.right.ceil() as u32;
    (bounds.top as u32..bounds.bottom.ceil() as u32).all(|y| {
        columns
            .clone()
            .all(|x| one.get_pixel_checked(x, y) == other.get_pixel_checked(x, y))
    })
}
