//! Rectangles of whole pixels.

use image::RgbImage;
use optotype_base::geom::{Captured, Rect};

/// `right` and `bottom` are just outside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Area {
    pub fn new(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self {
            left,
            top,
            right,
            bottom,
        }
    }

    pub fn covering(bounds: Rect<Captured>) -> Self {
        Self::new(
            bounds.left.floor() as i32,
            bounds.top.floor() as i32,
            bounds.right.ceil() as i32,
            bounds.bottom.ceil() as i32,
        )
    }

    pub fn rect(self) -> Rect<Captured> {
        Rect::new(
            self.left.into(),
            self.top.into(),
            self.right.into(),
            self.bottom.into(),
        )
    }

    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn grown(self, by: i32) -> Self {
        Self::new(
            self.left - by,
            self.top - by,
            self.right + by,
            self.bottom + by,
        )
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(
            self.left.min(other.left),
            self.top.min(other.top),
            self.right.max(other.right),
            self.bottom.max(other.bottom),
        )
    }

    pub fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// How many rows the two share. It is negative if there are rows between them.
    pub fn shared_rows(self, other: Self) -> i32 {
        self.bottom.min(other.bottom) - self.top.max(other.top)
    }

    /// The part that is on `image`.
    pub fn within(self, image: &RgbImage) -> Option<Self> {
        let part = Self::new(
            self.left.max(0),
            self.top.max(0),
            self.right.min(image.width() as i32),
            self.bottom.min(image.height() as i32),
        );
        (part.left < part.right && part.top < part.bottom).then_some(part)
    }

    /// Row by row. The area must be on `image`.
    pub fn pixels(self, image: &RgbImage) -> impl Iterator<Item = [u8; 3]> + Clone {
        let (all, _) = image.as_raw().as_chunks::<3>();
        (self.top..self.bottom).flat_map(move |y| {
            let row = &all[y as usize * image.width() as usize..];
            row[self.left as usize..self.right as usize].iter().copied()
        })
    }

    /// Its outermost pixels. The area must be on `image`.
    pub fn border(self, image: &RgbImage) -> impl Iterator<Item = [u8; 3]> + Clone {
        let sides = [
            Self {
                bottom: self.top + 1,
                ..self
            },
            Self {
                top: self.bottom - 1,
                ..self
            },
            Self {
                right: self.left + 1,
                ..self
            },
            Self {
                left: self.right - 1,
                ..self
            },
        ];
        sides.into_iter().flat_map(move |side| side.pixels(image))
    }
}
