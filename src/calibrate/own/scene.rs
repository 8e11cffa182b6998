//! A full-size screenshot, and what is asked about it.

use std::sync::Arc;

use image::RgbImage;
use optotype_base::geom::{Captured, Rect, Size};
use optotype_chart::observer::LineReading;
use optotype_image::Encoded;

use crate::calibrate::rows::item::Item;

/// One screenful of one page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct View {
    /// Its place among the pages that were measured.
    pub page: usize,
    pub screen: usize,
}

pub struct Scene {
    pub pixels: Arc<RgbImage>,
    /// The random strings in it, from the top down.
    pub strings: Vec<(LineReading, Rect<Captured>)>,
    /// Those that are too small for any eye, which only an examinee is shown.
    pub unreadable: Vec<String>,
    pub items: Vec<Item<Captured>>,
    /// Its screenful before the strings were put in.
    pub original: Option<Encoded>,
    /// The screenful that it is, if nothing has been drawn on it.
    pub unchanged: Option<View>,
}

impl Scene {
    pub fn size(&self) -> Size {
        Size::new(self.pixels.width(), self.pixels.height())
    }

    pub(super) fn of_items(pixels: Arc<RgbImage>, items: Vec<Item<Captured>>) -> Self {
        Self {
            pixels,
            strings: Vec::new(),
            unreadable: Vec::new(),
            items,
            original: None,
            unchanged: None,
        }
    }
}
