//! Puts random strings in place of a page's words, and takes the screenshot.

use image::RgbImage;
use optotype_base::error::{Error, Result};
use optotype_base::geom::{Captured, MapsRects, Point, Rect};
use optotype_base::seeded::Draws;
use optotype_chart::observer::line_reading;
use optotype_chart::screen::Screen;
use optotype_chart::target::Spec;
use optotype_chart::target::raster::{Mark, paint};

use super::Scene;
use crate::device::{Place, Visitor, Writing};

/// As on a chart. A small model skips rows in a longer list.
const STRINGS: usize = 9;
/// Of those, on a page that has other sizes too.
const STRINGS_AT_NEED: usize = 4;
/// Strings any closer than this many ems might be read as one.
const CLEARANCE_EMS: [f64; 2] = [5.0, 0.3];
/// A string whose pixels span fewer levels than this is not really drawn.
const LEAST_INK: u8 = 10;
/// As on an examinee's charts.
const UNREADABLE_ROWS: usize = 3;
const UNREADABLE_EM_PX: f64 = 1.5;

pub struct Wanted<'a> {
    pub spec: &'a Spec,
    pub need_pt: f64,
    /// The size of the words that strings of the needed size replace. It is another size only if
    /// no page has the needed one.
    pub host_pt: f64,
    pub only_at_need: bool,
}

pub fn scene(
    visitor: &mut Visitor,
    wanted: &Wanted<'_>,
    screen: Screen,
    seed: u64,
) -> Result<Scene> {
    let writings = wanted.among(&visitor.words()?, seed);
    visitor.write(&writings)?;
    let places = visitor.places()?;
    let pixels = visitor.screenshot()?;

    let mut strings = Vec::new();
    for (writing, place) in writings.into_iter().zip(places) {
        let Some(place) = place.filter(|place| place.pt == writing.pt) else {
            continue;
        };
        let bounds = screen.to_pixels().apply_rect(&place.bounds);
        if has_ink(&pixels, &bounds) {
            strings.push((line_reading(writing.text, writing.pt, None), bounds));
        }
    }
    if strings.is_empty() {
        return Err(Error::Unavailable("no string stayed in its place".into()));
    }
    strings.sort_by(|(_, one), (_, other)| one.top.total_cmp(&other.top));
    Ok(Scene {
        pixels,
        strings,
        unreadable: Vec::new(),
        items: Vec::new(),
    })
}

/// Writes rows that are too small for any eye in the bottom left corner.
pub fn add_unreadable(scene: &mut Scene, spec: &Spec, seed: u64) {
    let mut draws = Draws::new(seed, "unreadable strings");
    for row in 0..UNREADABLE_ROWS {
        let text = draws.string(&spec.characters, spec.length);
        // To give one that can also be read shows nothing.
        if scene.strings.iter().any(|(line, _)| line.text == text) {
            continue;
        }
        let baseline = f64::from(scene.pixels.height()) - (row + 1) as f64 * UNREADABLE_EM_PX;
        let mark = Mark::Text {
            text: &text,
            font: &spec.font,
            em: UNREADABLE_EM_PX,
            origin: Point::new(UNREADABLE_EM_PX, baseline),
            colour: [0; 3],
        };
        paint(&mut scene.pixels, &[mark]);
        scene.unreadable.push(text);
    }
}

impl Wanted<'_> {
    /// Some of the needed size, then one of each other size in turn from the smallest.
    fn among(&self, words: &[Place], seed: u64) -> Vec<Writing> {
        let mut draws = Draws::new(seed, "page strings");
        let mut shuffled: Vec<usize> = (0..words.len()).collect();
        draws.shuffle(&mut shuffled);
        let mut other_sizes: Vec<f64> = words.iter().map(|word| word.pt).collect();
        other_sizes.retain(|&pt| pt != self.need_pt && !self.only_at_need);
        other_sizes.sort_by(f64::total_cmp);
        other_sizes.dedup();

        let at_need = std::iter::repeat((self.host_pt, self.need_pt));
        let others = other_sizes.iter().map(|&pt| (pt, pt)).cycle();
        let turns = (at_need.clone().take(STRINGS_AT_NEED))
            .chain(others.take(STRINGS * other_sizes.len()))
            .chain(at_need.take(STRINGS));
        let mut writings: Vec<Writing> = Vec::new();
        for (word_pt, pt) in turns {
            let is_free = |&word: &usize| {
                let mut taken = writings.iter().map(|writing| &words[writing.word]);
                words[word].pt == word_pt && taken.all(|other| are_apart(&words[word], other))
            };
            let text = draws.string(&self.spec.characters, self.spec.length);
            let is_new = writings.iter().all(|writing| writing.text != text);
            if let Some(word) = shuffled.iter().copied().find(is_free)
                && is_new
            {
                writings.push(Writing { word, text, pt });
            }
            if writings.len() == STRINGS {
                break;
            }
        }
        writings
    }
}

fn are_apart(one: &Place, other: &Place) -> bool {
    let [across, down] = CLEARANCE_EMS.map(|ems| ems * one.pt.max(other.pt));
    let (one, other) = (one.bounds, other.bounds);
    let gap_across = (one.left - other.right).max(other.left - one.right);
    gap_across > across || (one.centre().y - other.centre().y).abs() > one.height() / 2.0 + down
}

fn has_ink(pixels: &RgbImage, bounds: &Rect<Captured>) -> bool {
    let [left, top, width, height] =
        [bounds.left, bounds.top, bounds.width(), bounds.height()].map(|edge| edge as u32);
    let part = image::imageops::crop_imm(pixels, left, top, width, height).to_image();
    (0..3).any(|channel| {
        let levels = || part.pixels().map(|pixel| pixel[channel]);
        let span = levels().max().zip(levels().min());
        span.is_some_and(|(most, least)| most - least >= LEAST_INK)
    })
}
