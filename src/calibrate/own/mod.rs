//! A user's own pages or labelled screenshots, which a run sends in place of charts.

mod census;
mod deal;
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
use optotype_base::geom::{Captured, Rect, Size};
use optotype_chart::observer::LineReading;

pub use self::items::most_items;
use self::labels::BoxForm;
pub use self::pages::Pages;
pub use self::rows::{MadeImage, expect_same_shape};
pub use self::shots::Shots;
use super::rows::Setup;
use super::rows::item::Item;
use super::rows::turn::Hand;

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
    /// Each setting's questions. `None` unless the run is dealt.
    pub fn deal(&self, setup: &Setup) -> Option<Vec<Hand>> {
        match self {
            _ if !setup.is_dealt() => None,
            Self::Charts => None,
            Self::Pages(pages) => Some(pages.deal(setup, setup.pages.as_ref()?)),
            Self::Shots(shots) => Some(shots.deal(setup)),
        }
    }
}

/// A full-size screenshot, and what is asked about it.
pub struct Scene {
    pub pixels: RgbImage,
    /// The random strings in it, from the top down.
    pub strings: Vec<(LineReading, Rect<Captured>)>,
    /// Those that are too small for any eye, which only an examinee is shown.
    pub unreadable: Vec<String>,
    pub items: Vec<Item<Captured>>,
}

impl Scene {
    pub fn size(&self) -> Size {
        Size::new(self.pixels.width(), self.pixels.height())
    }

    fn of_items(pixels: RgbImage, items: Vec<Item<Captured>>) -> Self {
        Self {
            pixels,
            strings: Vec::new(),
            unreadable: Vec::new(),
            items,
        }
    }
}
