//! Finds room for a string in the place of real text.

use std::ops::Range;

use image::RgbImage;
use optotype_base::geom::{Captured, Point, Rect};
use optotype_text::Word;

/// A string's digits reach this far above its baseline.
const RISE_EMS: f64 = 0.76;
/// The line that marks a string lies between these depths, where letters have their tails.
const UNDERLINE_EMS: [f64; 2] = [0.15, 0.3];
/// A little less than a space.
const GAP_EMS: f64 = 0.2;
/// Strings on one line that are any closer might be read as one.
const CLEARANCE_EMS: f64 = 3.0;
/// JPEG's noise averages out to less than this. Another background does not.
const SAME_PAPER: u32 = 10;

/// Where a string stands. Lengths are in the screenshot's pixels.
pub struct Place {
    /// The left end of its baseline.
    pub origin: Point<Captured>,
    pub em: f64,
    pub width: f64,
    /// Holds the words that it replaces, and no other.
    pub erased: Rect<Captured>,
}

impl Place {
    /// Room for a string that starts or ends where `host` does. It may replace the words beside
    /// the host too. `None` if it would touch anything else, leave the host's background, or be
    /// too near a place that is `taken`.
    pub fn over(
        host: &Word,
        words: &[Word],
        (em, width): (f64, f64),
        taken: &[&Place],
        pixels: &RgbImage,
    ) -> Option<Self> {
        let places = [host.bounds.left, host.bounds.right - width].map(|left| {
            let mut place = Self {
                origin: Point::new(left, host.baseline.round()),
                em,
                width,
                erased: extent(host),
            };
            let reach = widened(&place.bounds(), GAP_EMS * em);
            for word in words.iter().filter(|it| are_of_one_run(host, it)) {
                if word.bounds.intersection(&reach).is_some() {
                    place.erased = place.erased.union(&extent(word));
                }
            }
            place
        });
        let is_free = |place: &Self| taken.iter().all(|other| place.is_apart_from(other));
        // Reading the pixels is the slow part.
        if !places.iter().any(is_free) {
            return None;
        }
        let is_clear = |place: &Self| place.is_clear(host, words, pixels);
        places.into_iter().find(is_clear).filter(is_free)
    }

    /// Of the string and its underline.
    pub fn bounds(&self) -> Rect<Captured> {
        let mut bounds = self.underline();
        bounds.top = self.origin.y - RISE_EMS * self.em;
        bounds
    }

    pub fn underline(&self) -> Rect<Captured> {
        let [top, bottom] = UNDERLINE_EMS.map(|ems| self.origin.y + ems * self.em);
        Rect::new(self.origin.x, top, self.origin.x + self.width, bottom)
    }

    /// All that it changes, or needs left blank.
    fn room(&self) -> Rect<Captured> {
        let beside = (GAP_EMS * self.em - 1.0).max(0.0);
        whole(&widened(&self.bounds(), beside).union(&self.erased)).grown(1.0)
    }

    fn is_apart_from(&self, other: &Self) -> bool {
        let room = widened(&self.room(), CLEARANCE_EMS * self.em.max(other.em));
        room.intersection(&other.room()).is_none()
    }

    fn is_clear(&self, host: &Word, words: &[Word], pixels: &RgbImage) -> bool {
        let room = self.room();
        let screen = Rect::new(0.0, 0.0, pixels.width().into(), pixels.height().into());
        let is_cut =
            |word: &Word| !are_of_one_run(host, word) && self.erased.contains(word.bounds.centre());
        if screen.union(&room) != screen || words.iter().any(is_cut) {
            return false;
        }
        let (erased_rows, least_ink) = (rows(&self.erased), least_ink(host));
        columns(&room).all(|x| {
            let is_beside = !columns(&self.erased).contains(&x);
            let mut total_off = 0;
            for y in rows(&room).filter(|y| is_beside || !erased_rows.contains(y)) {
                let off = distance(pixels[(x, y)].0, host.paper);
                if off >= least_ink {
                    return false;
                }
                total_off += off;
            }
            // Above and below a word there are too few pixels to average.
            !is_beside || total_off <= SAME_PAPER * rows(&room).len() as u32
        })
    }
}

/// A run of words, parted at its spaces.
pub fn single_words(run: &Word, pixels: &RgbImage) -> Vec<Word> {
    let is_ink = |x, y| {
        let pixel = pixels.get_pixel_checked(x, y);
        pixel.is_some_and(|pixel| distance(pixel.0, run.paper) >= least_ink(run))
    };
    let bounds = whole(&run.bounds);
    let inked = Vec::from_iter(columns(&bounds).filter(|&x| rows(&bounds).any(|y| is_ink(x, y))));
    let is_no_space = |one: &u32, next: &u32| f64::from(next - one - 1) < 0.25 * run.em_px;
    let word = |part: &[u32]| {
        let (left, right) = (part[0], part[part.len() - 1] + 1);
        Word {
            bounds: Rect::new(left.into(), bounds.top, right.into(), bounds.bottom),
            ..run.clone()
        }
    };
    inked.chunk_by(is_no_space).map(word).collect()
}

/// What a word may have drawn on, with its soft edges and any underline.
pub fn extent(word: &Word) -> Rect<Captured> {
    let mut bounds = widened(&word.bounds, 1.0);
    bounds.top -= 0.5;
    bounds.bottom = (bounds.bottom).max(word.baseline + GAP_EMS * word.em_px);
    whole(&bounds)
}

fn are_of_one_run(one: &Word, other: &Word) -> bool {
    let is_like = |a: f64, b: f64| (a - b).abs() <= 0.2 * one.em_px;
    is_like(one.baseline, other.baseline)
        && is_like(one.em_px, other.em_px)
        && distance(one.paper, other.paper) <= SAME_PAPER
}

/// How far from its paper a pixel must be to count as part of a mark.
fn least_ink(word: &Word) -> u32 {
    (distance(word.ink, word.paper) / 4).max(SAME_PAPER)
}

/// The largest difference in any channel.
pub fn distance(one: [u8; 3], other: [u8; 3]) -> u32 {
    let channels = one.into_iter().zip(other);
    channels.map(|(a, b)| a.abs_diff(b)).fold(0, u8::max).into()
}

fn widened(bounds: &Rect<Captured>, by: f64) -> Rect<Captured> {
    Rect::new(
        bounds.left - by,
        bounds.top,
        bounds.right + by,
        bounds.bottom,
    )
}

/// Of every pixel that it touches.
fn whole(bounds: &Rect<Captured>) -> Rect<Captured> {
    let [left, top] = [bounds.left, bounds.top].map(f64::floor);
    Rect::new(left, top, bounds.right.ceil(), bounds.bottom.ceil())
}

fn columns(bounds: &Rect<Captured>) -> Range<u32> {
    bounds.left as u32..bounds.right as u32
}

fn rows(bounds: &Rect<Captured>) -> Range<u32> {
    bounds.top as u32..bounds.bottom as u32
}
