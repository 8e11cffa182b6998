//! A user's own pages or labelled screenshots, which a run sends in place of charts.

mod census;
pub mod flags;
mod items;
mod labels;
mod pages;
mod rows;
mod schedule;
mod shots;
mod strings;

use std::path::PathBuf;

use image::RgbImage;
use optotype_base::error::Result;
use optotype_base::geom::{Captured, Rect};
use optotype_chart::observer::LineReading;
use optotype_chart::screen::Screen;

pub use self::items::most_items;
use self::labels::BoxForm;
pub use self::pages::Pages;
pub use self::rows::{MadeImage, Sender};
pub use self::shots::Shots;
use super::options::CalibrateOptions;
use super::rows::item::Item;
use crate::editions::Edition;

#[derive(Default)]
pub struct ShotChoice {
    pub labels: Vec<PathBuf>,
    pub form: Option<BoxForm>,
    pub image_folder: Option<PathBuf>,
    /// With more than this, a seeded sample is taken.
    pub most_items: Option<usize>,
}

/// What a run is to look at.
pub enum Subject {
    Charts,
    Pages(Box<Pages>),
    Shots(Shots),
}

impl Subject {
    /// Loads every page or reads every label, so that what is wrong with them shows at once.
    pub fn of(options: &CalibrateOptions) -> Result<Self> {
        let edition = Edition::newest();
        if !options.shots.labels.is_empty() {
            let seed = options
                .chart
                .seed
                .unwrap_or(edition.defaults.calibrate.seed);
            return Shots::read(&options.shots, seed).map(Self::Shots);
        }
        if options.pages.is_empty() {
            return Ok(Self::Charts);
        }
        let screen: Screen = options.chart.screen()?.unwrap_or(edition.default_screen());
        let pages = Pages::survey(&options.pages, screen, &options.access, edition)?;
        Ok(Self::Pages(Box::new(pages)))
    }
}

/// A full-size screenshot, and what is asked about it.
pub struct Scene {
    pub pixels: RgbImage,
    /// The random strings in it, from the top down.
    pub strings: Vec<(LineReading, Rect<Captured>)>,
    pub items: Vec<Item<Captured>>,
}

impl Scene {
    fn of_items(pixels: RgbImage, items: Vec<Item<Captured>>) -> Self {
        Self {
            pixels,
            strings: Vec::new(),
            items,
        }
    }
}
