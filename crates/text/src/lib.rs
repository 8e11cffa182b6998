//! Finds the text in a screenshot, with its size, weight and colours. It does not read it.
//!
//! Edges are joined into marks, and marks into words and lines. A word's size comes from how far
//! its letters rise above their baseline.

mod area;
mod colours;
mod edges;
mod lines;
mod marks;
mod shape;
mod size;
mod word;
mod words;

use image::RgbImage;
use optotype_base::geom::{Captured, Rect};

use area::Area;
pub use word::Word;

/// The upright text in `pixels`, as runs of words that share a line and a style.
pub fn find_words(pixels: &RgbImage) -> Vec<Word> {
    let grey = colours::grey(pixels);
    let marks = marks::find(&grey);
    let lines = lines::of(marks);
    let words = lines.iter().flat_map(|line| words::in_line(pixels, line));
    words::without_parts(words.collect())
}

/// The ink and the paper of the text in `bounds`, or `None` if nothing is drawn there.
pub fn colours_in(pixels: &RgbImage, bounds: Rect<Captured>) -> Option<([u8; 3], [u8; 3])> {
    let area = Area::covering(bounds).within(pixels)?;
    // Tight bounds around bold text can hold more ink than paper, so what surrounds them votes too.
    let around = area.grown(1).within(pixels)?.border(pixels);
    let paper = colours::commonest(area.pixels(pixels).chain(around))?;
    Some((colours::ink(pixels, area, paper)?, paper))
}
