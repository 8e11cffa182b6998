//! The three meanings of `bbox`.

use optotype_base::geom::{Captured, Rect, Size};
use optotype_base::keywords;

keywords! {
    pub enum BoxForm {
        /// A corner, a width and a height, in pixels.
        Xywh = "xywh",
        /// Two corners, in pixels.
        Xyxy = "xyxy",
        /// Two corners, as shares of the image's sides.
        XyxyShares = "xyxy-0-1",
    }
}

impl BoxForm {
    pub const ALL: [Self; 3] = [Self::Xywh, Self::Xyxy, Self::XyxyShares];

    /// It comes out reversed or empty if the numbers do not have this meaning.
    pub fn rect(self, [a, b, c, d]: [f64; 4], image: Size) -> Rect<Captured> {
        let [width, height] = image.sides();
        match self {
            Self::Xywh => Rect::new(a, b, a + c, b + d),
            Self::Xyxy => Rect::new(a, b, c, d),
            Self::XyxyShares => Rect::new(a * width, b * height, c * width, d * height),
        }
    }
}
