//! What is on a screen: its picture, its words and its targets.

use std::sync::Arc;

use image::RgbImage;
use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Rect};
use optotype_text::Word;
use serde::Deserialize;

use super::chromium::Trouble;
use super::screenshot::Screenshot;

pub struct VisitedPage {
    /// At least one.
    pub screens: Vec<Screenful>,
    /// The page, or a pane in it, goes on beyond them.
    pub is_longer: bool,
    pub troubles: Vec<Trouble>,
}

#[derive(Clone)]
pub struct Screenful {
    /// It stays encoded, so that hundreds fit in memory.
    pub screenshot: Arc<Screenshot>,
    pub words: Vec<ShownWord>,
    pub targets: Vec<Target>,
}

impl Screenful {
    pub fn pixels(&self) -> Result<RgbImage> {
        self.screenshot.pixels()
    }
}

#[derive(Clone)]
pub struct ShownWord {
    pub word: Word,
    /// `None` for an estimate.
    pub font: Option<String>,
    /// `None` for an estimate, and for what a field holds.
    pub text: Option<String>,
    /// No earlier screenful of its page had it.
    pub is_new: bool,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Target {
    pub role: String,
    /// Empty unless it picks out this target alone, for someone who sees only the picture.
    pub name: String,
    /// Its name is not written on it.
    pub is_icon: bool,
    /// The shorter side of its first box.
    pub size_pt: f64,
    /// At least one. A click in any of them reaches it.
    pub boxes: Vec<Rect<OnScreen>>,
    /// For a switch or a checkbox whose state is drawn, and is not told by its name.
    pub is_on: Option<bool>,
    /// No earlier screenful of its page had it.
    #[serde(default)]
    pub is_new: bool,
}
