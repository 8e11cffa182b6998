//! Where clicks land on the page, against where the screenshot says that they should.

use optotype_base::geom::{Delivered, OnScreen, Point, Size, Transform};

use super::landings::{Frame, Landings};
use crate::stack::pointing::Convention;

/// Two gains within this share of each other have the same cause.
const SAME_GAIN: f64 = 0.02;
/// A grid moves a side by less than that, so its gains must be told apart more finely.
const SAME_RESIZE: f64 = 0.004;

#[derive(Clone, Copy)]
pub struct RoundTrip {
    /// Landed over intended, for a click at an image's coordinates.
    pub gain: [f64; 2],
    /// What a click still misses by once the gain is corrected, in points.
    pub offset_pt: [f64; 2],
    pub(super) frame: Frame,
    pub(super) to_page: Transform<Delivered, OnScreen>,
    /// The share by which a model's own aim may have moved the gain.
    pub(super) doubt: f64,
}

/// How far a gain may be from 1, and an offset from 0, on each axis, and be no fault.
pub(super) struct Leeway {
    pub gain: [f64; 2],
    pub offset_pt: [f64; 2],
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
            doubt: 0.0,
        })
    }

    pub fn rounded_gain(self) -> [f64; 2] {
        rounded(self.gain, 1e4)
    }

    pub fn rounded_offset_pt(self) -> [f64; 2] {
        rounded(self.offset_pt, 10.0)
    }

    /// Whether the model's pixels are clicked as they are.
    pub fn is_unconverted(&self) -> bool {
        let to_image = self.frame.to_image.gains();
        let unit = self.frame.sight.unit(Convention::Pixels, self.frame.image);
        let expected = [0, 1].map(|axis| to_image[axis] / unit[axis]);
        if is_near(expected, [1.0; 2]) {
            return self.has_gain(expected, SAME_RESIZE);
        }
        self.has_gain(expected, SAME_GAIN)
    }

    /// Whether they are mapped to the page as if the model had seen the image that was sent.
    pub(super) fn misses_only_the_resize(&self) -> bool {
        let unit = self.frame.sight.unit(Convention::Pixels, self.frame.image);
        unit != [1.0; 2] && self.has_gain(unit.map(f64::recip), SAME_RESIZE)
    }

    /// Whether the image's pixels are read as thousandths of its sides.
    pub(super) fn takes_thousandths(&self) -> bool {
        let gain = self.frame.image.sides().map(|side| side / 1000.0);
        self.has_gain(gain, SAME_GAIN / 2.0)
    }

    fn has_gain(&self, gain: [f64; 2], within: f64) -> bool {
        is_within(within.max(self.doubt), self.gain, gain)
    }

    /// A size of screenshot that reaches the model unchanged: the page's own, if that does.
    pub fn size_to_send(&self) -> Size {
        let page = self.frame.page_size();
        match self.frame.sight.of(page) == page {
            true => page,
            false => self.frame.sight.of(self.frame.image),
        }
    }

    /// The size of the screen that the image shows, in the units that the clicks take.
    pub fn click_space(self) -> Size {
        let sides = self.frame.image.sides();
        Size::from([0, 1].map(|axis| (sides[axis] / self.gain[axis]).round() as u32))
    }
}

pub(super) fn is_near(gain: [f64; 2], other: [f64; 2]) -> bool {
    is_within(SAME_GAIN, gain, other)
}

fn is_within(share: f64, gain: [f64; 2], other: [f64; 2]) -> bool {
    (0..2).all(|axis| (gain[axis] / other[axis] - 1.0).abs() < share)
}

/// Adding zero turns a negative zero into a plain one.
fn rounded(pair: [f64; 2], steps_per_unit: f64) -> [f64; 2] {
    pair.map(|value| (value * steps_per_unit).round() / steps_per_unit + 0.0)
}
