//! Decides which of a line's shapes are text, and joins those of one style into runs.

use image::RgbImage;

use crate::colours::distance;
use crate::lines::Line;
use crate::shape::{Shape, quantile};
use crate::size::{Evidence, Size, slack};
use crate::word::Word;

const SMALLEST_EM: f32 = 6.0;
/// A stem of this many ems is bold.
const BOLD_STEM: f32 = 0.115;

pub fn in_line(pixels: &RgbImage, line: &Line) -> Vec<Word> {
    let shapes = line.iter().filter_map(|&word| Shape::of(pixels, word));
    let shapes: Vec<Shape> = shapes.filter(is_strokes_on_paper).collect();
    let lettering: Vec<&Shape> = shapes.iter().filter(|shape| is_lettering(shape)).collect();
    let of_line = Size::of(&lettering);
    let mut runs: Vec<Word> = Vec::new();
    for shape in &shapes {
        let Some(size) = size_of(shape, of_line) else {
            continue;
        };
        let word = word(shape, size);
        match runs.last_mut() {
            Some(run) if continues(run, &word) => {
                run.bounds = run.bounds.union(&word.bounds);
                run.characters += word.characters;
            }
            _ => runs.push(word),
        }
    }
    runs
}

/// Drops what lies within a larger word: an accent, or one part of an ideograph.
pub fn without_parts(words: Vec<Word>) -> Vec<Word> {
    let is_part = |part: &Word| {
        words.iter().any(|whole| {
            whole.bounds.contains(part.bounds.centre())
                && whole.characters >= part.characters
                && whole.bounds.width() > part.bounds.width()
        })
    };
    words
        .iter()
        .filter(|word| !is_part(word))
        .cloned()
        .collect()
}

/// Not a piece of a photograph, nor a bar.
fn is_strokes_on_paper(shape: &Shape) -> bool {
    let is_bar = shape.aspect() > 1.5
        && (shape.crossings < 1.05 || shape.stem > 0.5 * shape.bounds.height() as f32);
    // A photograph is full of faint specks, and faint text is only ever put on plain paper.
    let is_faint = distance(shape.ink, shape.paper) < 64;
    !is_bar && shape.clearance > if is_faint { 0.95 } else { 0.75 }
}

/// `None` if the shape is not text. A line has more letters to go by, so its size is preferred.
fn size_of(shape: &Shape, of_line: Option<Size>) -> Option<Size> {
    let own = Size::of(&[shape])?;
    let size = match of_line {
        Some(line) if belongs(shape, own, line) => line,
        _ if is_lettering(shape) || is_digit(shape) => own,
        _ => return None,
    };
    (size.em >= SMALLEST_EM).then_some(size)
}

fn belongs(shape: &Shape, own: Size, line: Size) -> bool {
    let is_fitting = fits(shape, line);
    if line.evidence == Evidence::Ideographs {
        return is_fitting;
    }
    let is_sure = own.evidence != Evidence::OneHeight && own.standing >= 4;
    let differs = is_sure && (own.em / line.em - 1.0).abs() > 0.1;
    let is_off_baseline = shape.aspect() > 0.9 && (own.baseline - line.baseline).abs() > slack(0.0);
    let is_icon = is_one_glyph(shape) && (is_off_baseline || shape.stem > 0.25 * line.em);
    is_fitting && !differs && !is_icon
}

fn fits(shape: &Shape, size: Size) -> bool {
    let fitting = shape.letters.iter().filter(|letter| size.fits(letter));
    2 * fitting.count() >= shape.letters.len()
}

fn is_one_glyph(shape: &Shape) -> bool {
    shape.aspect() < if shape.clumps > 1 { 0.9 } else { 1.6 }
}

/// Whether it is several letters side by side.
fn is_lettering(shape: &Shape) -> bool {
    let is_regular = |size: Size| {
        let needed = if shape.clearance > 0.95 { 1 } else { 3 };
        size.standing >= needed && fits(shape, size) && shape.stem < 0.3 * size.em
    };
    let widest = quantile(shape.letters.iter().map(|letter| letter.width), 1.0).unwrap_or(0.0);
    !is_one_glyph(shape)
        && widest > 0.25 * shape.bounds.height() as f32
        && shape.crossings > 1.1
        && Size::of(&[shape]).is_some_and(is_regular)
}

/// A lone glyph is a digit if it is narrower than icons are.
fn is_digit(shape: &Shape) -> bool {
    (0.4..0.85).contains(&shape.aspect())
        && shape.clumps == 1
        && shape.crossings > 1.25
        && shape.fill < 0.7
        && shape.bounds.height() >= 7
        && shape.clearance > 0.95
}

fn word(shape: &Shape, size: Size) -> Word {
    let characters = match size.evidence {
        Evidence::Ideographs => (shape.bounds.width() as f32 / size.em).round().max(1.0) as usize,
        _ => shape.letters.len(),
    };
    Word {
        bounds: shape.bounds.rect(),
        baseline: size.baseline.into(),
        em_px: size.em.into(),
        is_bold: shape.stem > BOLD_STEM * size.em,
        ink: shape.ink,
        paper: shape.paper,
        characters,
        is_estimate: true,
    }
}

fn continues(run: &Word, word: &Word) -> bool {
    word.bounds.left - run.bounds.right < run.em_px
        && (run.em_px, run.baseline, run.is_bold) == (word.em_px, word.baseline, word.is_bold)
        && distance(run.ink, word.ink) < 40
        && distance(run.paper, word.paper) < 8
}
