//! Measures the image that a zoom gave.

use image::RgbImage;
use optotype_base::geom::{Delivered, OnScreen, Rect};

use crate::stack::clicks::Frame;

#[derive(Clone, Copy)]
pub enum Zoomed {
    Of {
        shown: Rect<OnScreen>,
        /// The screen's pixels to each of the screenshot's, if it has only the screenshot's detail.
        lost_detail: Option<f64>,
    },
    Screenshot,
    Unknown,
}

impl Zoomed {
    pub fn measure(
        _file: &[u8],
        _drawn: impl Iterator<Item = RgbImage>,
        _frame: &Frame,
        _region: Rect<Delivered>,
    ) -> Option<Self> {
        None
    }
}

pub fn is_same_region(_asked: &Rect<OnScreen>, _shown: &Rect<OnScreen>) -> bool {
    true
}
