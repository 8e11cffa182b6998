//! A screenful as a run keeps it, with the words that a string could replace.

use std::sync::Arc;

use image::RgbImage;
use optotype_base::error::Result;
use optotype_base::geom::Size;
use optotype_chart::target::font::{Font, Weight};
use optotype_text::Word;

use super::places::{Place, distance, single_words};
use crate::device::{Screenful, Screenshot, Target};

/// As on a chart. A small model skips rows in a longer list.
pub const STRINGS: usize = 9;
/// As on a chart.
pub const DIGITS: usize = 5;
const WIDEST_DIGIT: &str = "4";
/// It marks our strings among the page's own text.
pub const UNDERLINE: [u8; 3] = [255, 0, 200];
/// On paper that is nearer to that colour, the line would not show.
const LEAST_FROM_UNDERLINE: u32 = 100;

pub struct Sheet {
    pub screenshot: Arc<Screenshot>,
    pub size: Size,
    pub px_per_pt: f64,
    pub words: Vec<Word>,
    /// The size that the census counts each of those under.
    pub sizes_pt: Vec<f64>,
    /// The places in `words` of those that have room for a string of their own size.
    pub hosts: Vec<usize>,
    /// The digits of each real word that has any, where its text is known.
    pub numbers: Vec<String>,
    pub targets: Vec<Target>,
}

impl Sheet {
    pub fn of(screenful: Screenful, px_per_pt: f64, size_of: impl Fn(f64) -> f64) -> Result<Self> {
        let pixels = screenful.pixels()?;
        let mut words = Vec::new();
        let mut numbers = Vec::new();
        for shown in screenful.words {
            if shown.word.is_estimate {
                words.extend(single_words(&shown.word, &pixels));
            } else {
                words.push(shown.word);
            }
            let digits = shown
                .text
                .map(|it| it.replace(|c: char| !c.is_numeric(), ""));
            numbers.extend(digits.filter(|digits| !digits.is_empty()));
        }
        let mut sheet = Self {
            screenshot: screenful.screenshot,
            size: Size::new(pixels.width(), pixels.height()),
            px_per_pt,
            sizes_pt: Vec::from_iter(words.iter().map(|it| size_of(it.em_px / px_per_pt))),
            words,
            hosts: Vec::new(),
            numbers,
            targets: screenful.targets,
        };
        let fonts = Fonts::new();
        let has_room = |&word: &usize| {
            let font = fonts.of(&sheet.words[word]);
            let em = sheet.sizes_pt[word] * px_per_pt;
            let width = font.width(&WIDEST_DIGIT.repeat(DIGITS), em);
            sheet.place(word, (em, width), &[], &pixels).is_some()
        };
        sheet.hosts = (0..sheet.words.len()).filter(has_room).collect();
        Ok(sheet)
    }

    /// For a string of this em size and width, in pixels.
    pub fn place(
        &self,
        word: usize,
        size: (f64, f64),
        taken: &[&Place],
        pixels: &RgbImage,
    ) -> Option<Place> {
        let host = &self.words[word];
        if distance(host.paper, UNDERLINE) < LEAST_FROM_UNDERLINE {
            return None;
        }
        Place::over(host, &self.words, size, taken, pixels)
    }

    pub fn hosts_of(&self, pt: f64) -> usize {
        let is_of_size = |&&word: &&usize| self.sizes_pt[word] == pt;
        self.hosts.iter().filter(is_of_size).count()
    }

    /// Smallest first.
    pub fn host_sizes(&self) -> Vec<f64> {
        let mut sizes = Vec::from_iter(self.hosts.iter().map(|&word| self.sizes_pt[word]));
        sizes.sort_by(f64::total_cmp);
        sizes.dedup();
        sizes
    }
}

/// Strings are set in our own font, since a screenshot does not come with its fonts.
pub struct Fonts([Font; 2]);

impl Fonts {
    pub fn new() -> Self {
        Self([Weight::Regular, Weight::Bold].map(Font::inter))
    }

    pub fn of(&self, word: &Word) -> &Font {
        &self.0[usize::from(word.is_bold)]
    }
}
