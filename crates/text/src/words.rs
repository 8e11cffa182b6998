//! Decides which shapes are text, and how large.

use image::RgbImage;

use crate::lines::Line;
use crate::shape::{Shape, average, quantile};
use crate::word::Word;

pub fn among(pixels: &RgbImage, lines: &[Line]) -> Vec<Word> {
    let shapes = lines
        .iter()
        .flatten()
        .filter_map(|&word| Shape::of(pixels, word));
    shapes.filter_map(|shape| word(&shape)).collect()
}

fn word(shape: &Shape) -> Option<Word> {
    let mut bottoms: Vec<f32> = shape.letters.iter().map(|letter| letter.bottom).collect();
    let baseline = quantile(&mut bottoms, 0.4)?;
    let top = shape
        .letters
        .iter()
        .map(|letter| letter.top)
        .reduce(f32::min)?;
    let em = (baseline - top) / 0.73;
    let is_text = shape.letters.len() > 1
        && shape.clearance > 0.8
        && shape.fill < 0.7
        && shape.crossings > 1.1;
    let width = average(shape.letters.iter().map(|letter| letter.width));
    (is_text && em >= 6.0 && width > 0.2 * em).then(|| Word {
        bounds: shape.bounds.rect(),
        baseline: baseline.into(),
        em_px: em.into(),
        is_bold: shape.stem > 0.125 * em,
        ink: shape.ink,
        paper: shape.paper,
        characters: shape.letters.len(),
        is_estimate: true,
    })
}
