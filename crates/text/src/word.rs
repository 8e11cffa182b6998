use optotype_base::geom::{Captured, Rect};

/// A word, or a run of words on one line. Lengths are in the screenshot's pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub bounds: Rect<Captured>,
    /// How far the baseline is below the top of the screenshot.
    pub baseline: f64,
    pub em_px: f64,
    pub is_bold: bool,
    pub ink: [u8; 3],
    pub paper: [u8; 3],
    /// Its weight in shares of an app's text. Spaces are not counted.
    pub characters: usize,
    /// It was found in the pixels, and not given by a browser's layout.
    pub is_estimate: bool,
}
