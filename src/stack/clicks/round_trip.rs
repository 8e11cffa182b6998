//! Where clicks land on the page, against where the screenshot says that they should.

use optotype_base::geom::{Delivered, OnScreen, Point, Size, Transform};

use super::landings::{Frame, Landings};

#[derive(Clone, Copy)]
pub struct RoundTrip {
    /// Landed over intended, for a click at an image's coordinates.
    pub gain: [f64; 2],
    /// What a click still misses by once the gain is corrected, in points.
    pub offset_pt: [f64; 2],
    pub(super) frame: Frame,
    pub(super) to_page: Transform<Delivered, OnScreen>,
}

impl RoundTrip {
    /// `None` if the clicks give no scale, or for a turned image, where no factor would do.
    pub fn of(landings: &Landings) -> Option<Self> {
        let frame = landings.frame;
        if frame.to_image.is_turned() {
            return None;
        }
        let to_page = landings.simplest_to_page()?;
        let corner = Point::new(0.0, 0.0);
        let (intended, landed) = (frame.on_page(corner), to_page.apply(corner));
        let (there, back) = (frame.to_image.matrix(), to_page.matrix());
        Some(Self {
            gain: [0, 1].map(|axis| there[axis][axis] * back[axis][axis]),
            offset_pt: [landed.x - intended.x, landed.y - intended.y],
            frame,
            to_page,
        })
    }

    pub fn rounded_gain(self) -> [f64; 2] {
        rounded(self.gain, 1e4)
    }

    pub fn rounded_offset_pt(self) -> [f64; 2] {
        rounded(self.offset_pt, 10.0)
    }

    /// The size of the screen that the image shows, in the units that the clicks take.
    pub fn click_space(self) -> Size {
        let sides = self.frame.image.sides();
        Size::from([0, 1].map(|axis| (sides[axis] / self.gain[axis]).round() as u32))
    }
}

/// Adding zero turns a negative zero into a plain one.
fn rounded(pair: [f64; 2], steps_per_unit: f64) -> [f64; 2] {
    pair.map(|value| (value * steps_per_unit).round() / steps_per_unit + 0.0)
}
