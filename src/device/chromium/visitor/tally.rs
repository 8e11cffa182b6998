//! Joins each screenful's layout to its pixels, and knows what earlier screenfuls had.

use std::collections::{HashMap, HashSet};

use image::RgbImage;
use image::imageops::crop_imm;
use optotype_base::error::Result;
use optotype_base::geom::{Captured, MapsRects, OnScreen, Point, Rect, Transform};
use optotype_chart::screen::Screen;
use optotype_text::{Word, colours_in, find_words};

use super::layout::{Keys, LaidOutWord, Layout, Picture};
use super::names::keep_only_fair_questions;
use crate::device::screenful::{Screenful, ShownWord, Target};
use crate::device::screenshot::Screenshot;

/// A word this near to where its picture is cut off may be cut too.
const NEAR_CUT_PT: f64 = 2.0;

pub struct Tally {
    screen: Screen,
    counted: HashSet<String>,
    /// For each picture, where its words are, measured from its corner.
    counted_in_pictures: HashMap<String, Vec<Rect<OnScreen>>>,
    goes_on: HashMap<String, bool>,
}

impl Tally {
    pub fn new(screen: Screen) -> Self {
        Self {
            screen,
            counted: HashSet::new(),
            counted_in_pictures: HashMap::new(),
            goes_on: HashMap::new(),
        }
    }

    /// Whether anything had more to scroll to when it was last seen.
    pub fn goes_on(&self) -> bool {
        self.goes_on.values().any(|&goes_on| goes_on)
    }

    pub fn add(&mut self, layout: Layout, screenshot: Screenshot) -> Result<Screenful> {
        let pixels = screenshot.pixels()?;
        let estimates = self.in_pictures(&layout, &pixels);
        let laid_out = layout.words.into_iter();
        let mut words = Vec::from_iter(laid_out.filter_map(|word| self.shown(word, &pixels)));
        words.extend(estimates);

        let mut targets = Vec::from_iter(layout.targets.into_iter().map(|it| Target {
            is_new: self.count(it.keys),
            ..it.target
        }));
        keep_only_fair_questions(&mut targets, &layout.prose);
        self.goes_on.extend(layout.documents);
        Ok(Screenful {
            screenshot: screenshot.into(),
            words,
            targets,
        })
    }

    /// Whether it is new.
    fn count(&mut self, keys: Keys) -> bool {
        keys.map(|key| self.counted.insert(key)) == [true; 2]
    }

    /// `None` if it leaves no mark, such as white on white.
    fn shown(&mut self, word: LaidOutWord, pixels: &RgbImage) -> Option<ShownWord> {
        let bounds = self.screen.to_pixels().apply_rect(&word.bounds);
        let (ink, paper) = colours_in(pixels, bounds)?;
        Some(ShownWord {
            word: Word {
                bounds,
                baseline: word.baseline * self.screen.scale(),
                em_px: word.em * self.screen.scale(),
                is_bold: word.is_bold,
                ink,
                paper,
                characters: word.characters,
                is_estimate: false,
            },
            font: Some(word.font),
            text: word.text,
            is_new: self.count(word.keys),
        })
    }

    fn in_pictures(&mut self, layout: &Layout, pixels: &RgbImage) -> Vec<ShownWord> {
        let seen = layout.pictures.iter().map(|picture| picture.seen);
        let Some(area) = seen.reduce(|all, one| all.union(&one)) else {
            return Vec::new();
        };
        let to_pixels = self.screen.to_pixels();
        let mut words = Vec::new();
        for word in find_words_in(pixels, to_pixels.apply_rect(&area)) {
            let bounds = to_pixels.inverse().apply_rect(&word.bounds);
            let middle = bounds.grown(-bounds.height().min(bounds.width()) / 4.0);
            let is_explained = layout
                .explained
                .iter()
                .any(|it| it.intersection(&middle).is_some());
            // The last is the one in front.
            let mut pictures = layout.pictures.iter();
            if let Some(picture) = pictures.rfind(|it| it.seen.contains(bounds.centre()))
                && !is_explained
                && !is_cut(bounds, picture)
            {
                words.push(ShownWord {
                    word,
                    font: None,
                    text: None,
                    is_new: self.count_in(picture, bounds),
                });
            }
        }
        words
    }

    /// Whether it is new.
    fn count_in(&mut self, picture: &Picture, bounds: Rect<OnScreen>) -> bool {
        let corner = [-picture.bounds.left, -picture.bounds.top];
        let place = Transform::per_axis([1.0; 2], corner).apply_rect(&bounds);
        let counted = self
            .counted_in_pictures
            .entry(picture.key.clone())
            .or_default();
        let is_new = !counted.iter().any(|it| it.contains(place.centre()));
        counted.push(place);
        is_new
    }
}

fn is_cut(word: Rect<OnScreen>, picture: &Picture) -> bool {
    let near = word.grown(NEAR_CUT_PT).intersection(&picture.bounds);
    near.is_some_and(|near| picture.seen.union(&near) != picture.seen)
}

fn find_words_in(pixels: &RgbImage, area: Rect<Captured>) -> Vec<Word> {
    let [left, top, width, height] =
        [area.left, area.top, area.width(), area.height()].map(|it| it as u32);
    let part = crop_imm(pixels, left, top, width, height).to_image();
    if part.is_empty() {
        return Vec::new();
    }
    let back = Transform::<Captured, Captured>::per_axis([1.0; 2], [left.into(), top.into()]);
    let moved_back = |word: Word| Word {
        bounds: back.apply_rect(&word.bounds),
        baseline: back.apply(Point::new(0.0, word.baseline)).y,
        ..word
    };
    find_words(&part).into_iter().map(moved_back).collect()
}
