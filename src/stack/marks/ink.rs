//! The pixels of a screenshot that the page did not draw.

use image::GrayImage;
use optotype_base::geom::{Delivered, Point, Rect};

pub type Area = Rect<Delivered>;

pub struct Ink {
    /// The part of the image that shows the page. Nothing outside it counts.
    pub page: Area,
    /// The image's pixels to a point.
    pub per_point: f64,
    pub pixels: Vec<Point<Delivered>>,
    size: [usize; 2],
    /// For each corner of a pixel, how many are inked above and to the left of it.
    sums: Vec<u32>,
}

impl Ink {
    pub fn new(foreign: &GrayImage, page: Area, per_point: f64) -> Self {
        let [width, height] = [foreign.width(), foreign.height()].map(|side| side as usize);
        let mut sums = vec![0; (width + 1) * (height + 1)];
        let mut pixels = Vec::new();
        for (y, row) in foreign.chunks_exact(width).enumerate() {
            let (above, here) = sums[y * (width + 1)..].split_at_mut(width + 1);
            let mut in_row = 0;
            for (x, &level) in row.iter().enumerate() {
                if level > 0 && page.contains(Point::new(x as f64 + 0.5, y as f64 + 0.5)) {
                    pixels.push(Point::new(x as f64, y as f64));
                    in_row += 1;
                }
                here[x + 1] = above[x + 1] + in_row;
            }
        }
        Self {
            page,
            per_point,
            pixels,
            size: [width, height],
            sums,
        }
    }

    pub fn count(&self, area: &Area) -> u32 {
        let [width, height] = self.size;
        let column = |x: f64| ((x + 0.5) as usize).min(width);
        let row = |y: f64| ((y + 0.5) as usize).min(height) * (width + 1);
        let (left, right) = (column(area.left), column(area.right));
        let (top, bottom) = (row(area.top), row(area.bottom));
        if left >= right || top >= bottom {
            return 0;
        }
        let sums = &self.sums;
        sums[bottom + right] + sums[top + left] - sums[bottom + left] - sums[top + right]
    }

    pub fn share(&self, area: &Area) -> f64 {
        f64::from(self.count(area)) / (area.width() * area.height()).max(1.0)
    }

    pub fn shows(&self, area: &Area) -> bool {
        area.intersection(&self.page) == Some(*area)
    }
}

/// The area in slices a pixel thick: columns on axis 0, and rows on axis 1.
pub fn slices(area: Area, axis: usize) -> impl DoubleEndedIterator<Item = Area> {
    let (from, to) = [(area.left, area.right), (area.top, area.bottom)][axis];
    (from.round() as i64..to.round() as i64).map(move |at| match (axis, at as f64) {
        (0, x) => Area::new(x, area.top, x + 1.0, area.bottom),
        (_, y) => Area::new(area.left, y, area.right, y + 1.0),
    })
}
