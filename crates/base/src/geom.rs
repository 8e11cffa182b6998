//! Coordinates that know their space, and the only conversions between spaces.
//!
//! Coordinates are continuous: (0, 0) is the top-left corner of the top-left pixel.

use std::fmt;
use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

/// Points on the screen (CSS pixels): what taps and clicks are given in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OnScreen {}

/// Pixels of the screenshot as captured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Captured {}

/// Pixels of the image that comes out of the path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delivered {}

/// A position in the space `S`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point<S> {
    /// Distance from the left edge.
    pub x: f64,
    /// Distance from the top edge.
    pub y: f64,
    #[serde(skip)]
    space: PhantomData<S>,
}

impl<S> Point<S> {
    /// The position (x, y).
    pub fn new(x: f64, y: f64) -> Self {
        Self {
            x,
            y,
            space: PhantomData,
        }
    }

    /// The straight-line distance to another position in the same space.
    pub fn distance(self, other: Self) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }
}

/// A width and height in pixels, stored as `[width, height]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "[u32; 2]", into = "[u32; 2]")]
pub struct Size {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl Size {
    /// The size `width` x `height`.
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The longer side.
    pub fn long_edge(self) -> u32 {
        self.width.max(self.height)
    }

    /// The shorter side.
    pub fn short_edge(self) -> u32 {
        self.width.min(self.height)
    }

    /// A size with these sides, which is upright or wide as this one is.
    pub fn oriented_like(self, long: u32, short: u32) -> Self {
        if self.width >= self.height {
            Self::new(long, short)
        } else {
            Self::new(short, long)
        }
    }

    /// The number of pixels.
    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The width and the height.
    pub fn sides(self) -> [f64; 2] {
        [self.width.into(), self.height.into()]
    }
}

impl From<[u32; 2]> for Size {
    fn from([width, height]: [u32; 2]) -> Self {
        Self { width, height }
    }
}

impl From<Size> for [u32; 2] {
    fn from(size: Size) -> Self {
        [size.width, size.height]
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// An upright rectangle in the space `S`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rect<S> {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
    #[serde(skip)]
    space: PhantomData<S>,
}

impl<S> Default for Rect<S> {
    fn default() -> Self {
        Self::new(0.0, 0.0, 0.0, 0.0)
    }
}

impl<S> Rect<S> {
    pub fn new(left: f64, top: f64, right: f64, bottom: f64) -> Self {
        Self {
            left,
            top,
            right,
            bottom,
            space: PhantomData,
        }
    }

    pub fn of(size: Size) -> Self {
        Self::new(0.0, 0.0, size.width.into(), size.height.into())
    }

    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn height(&self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(&self) -> Point<S> {
        Point::new(
            self.left.midpoint(self.right),
            self.top.midpoint(self.bottom),
        )
    }

    pub fn grown(&self, by: f64) -> Self {
        Self::new(
            self.left - by,
            self.top - by,
            self.right + by,
            self.bottom + by,
        )
    }

    pub fn contains(&self, point: Point<S>) -> bool {
        (self.left..=self.right).contains(&point.x) && (self.top..=self.bottom).contains(&point.y)
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::new(
            self.left.min(other.left),
            self.top.min(other.top),
            self.right.max(other.right),
            self.bottom.max(other.bottom),
        )
    }

    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let shared = Self::new(
            self.left.max(other.left),
            self.top.max(other.top),
            self.right.min(other.right),
            self.bottom.min(other.bottom),
        );
        (shared.width() > 0.0 && shared.height() > 0.0).then_some(shared)
    }
}

/// An affine map from the space `F` to the space `T`, stored as its matrix.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Transform<F, T> {
    matrix: [[f64; 3]; 2],
    #[serde(skip)]
    spaces: PhantomData<(F, T)>,
}

impl<F, T> Transform<F, T> {
    /// The map with this [`matrix`](Self::matrix).
    pub fn from_matrix(matrix: [[f64; 3]; 2]) -> Self {
        Self {
            matrix,
            spaces: PhantomData,
        }
    }

    /// x' = gain x + offset, on each axis.
    pub fn per_axis(gain: [f64; 2], offset: [f64; 2]) -> Self {
        Self::from_matrix([[gain[0], 0.0, offset[0]], [0.0, gain[1], offset[1]]])
    }

    /// Maps a frame onto the same frame at another size.
    pub fn resizing(from: [f64; 2], to: [f64; 2]) -> Self {
        Self::per_axis([to[0] / from[0], to[1] / from[1]], [0.0; 2])
    }

    /// `[[a, b, c], [d, e, f]]`, where x' = ax + by + c and y' = dx + ey + f.
    pub fn matrix(&self) -> [[f64; 3]; 2] {
        self.matrix
    }

    /// Where `point` lands.
    pub fn apply(&self, point: Point<F>) -> Point<T> {
        let [x, y] = self.matrix.map(|[a, b, c]| a * point.x + b * point.y + c);
        Point::new(x, y)
    }

    /// The map back.
    pub fn inverse(&self) -> Transform<T, F> {
        let [[a, b, c], [d, e, f]] = self.matrix;
        let determinant = a * e - b * d;
        let adjugate = [[e, -b, b * f - c * e], [-d, a, c * d - a * f]];
        Transform::from_matrix(adjugate.map(|row| row.map(|term| term / determinant)))
    }

    /// This map followed by `next`.
    pub fn then<U>(&self, next: &Transform<T, U>) -> Transform<F, U> {
        let [x, y] = self.matrix;
        Transform::from_matrix(next.matrix.map(|[a, b, c]| {
            [
                a * x[0] + b * y[0],
                a * x[1] + b * y[1],
                a * x[2] + b * y[2] + c,
            ]
        }))
    }

    /// Whether the axes are swapped or reversed.
    pub fn is_turned(&self) -> bool {
        self.matrix[0][0] <= 0.0 || self.matrix[1][1] <= 0.0
    }

    /// How much the source's x and y axes are magnified, wherever they end up pointing.
    /// How much each axis is scaled.
    pub fn gains(&self) -> [f64; 2] {
        let [[a, b, _], [d, e, _]] = self.matrix;
        [a.hypot(d), b.hypot(e)]
    }
}

/// Kept off [`Transform`] itself, since rectangles are no part of the public interface.
pub trait MapsRects<F, T> {
    fn apply_rect(&self, rect: &Rect<F>) -> Rect<T>;
}

impl<F, T> MapsRects<F, T> for Transform<F, T> {
    fn apply_rect(&self, rect: &Rect<F>) -> Rect<T> {
        let corner = self.apply(Point::new(rect.left, rect.top));
        let opposite = self.apply(Point::new(rect.right, rect.bottom));
        Rect::new(
            corner.x.min(opposite.x),
            corner.y.min(opposite.y),
            corner.x.max(opposite.x),
            corner.y.max(opposite.y),
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_transform_and_its_inverse_cancel(
            gain in prop::array::uniform2(0.1..8.0),
            offset in prop::array::uniform2(-500.0..500.0),
            x in 0.0..4000.0,
            y in 0.0..4000.0,
            turned: bool,
        ) {
            let point = Point::new(x, y);
            let mut map = Transform::<Captured, Delivered>::per_axis(gain, offset);
            if turned {
                let quarter_turn = Transform::from_matrix([[0.0, -1.0, 90.0], [1.0, 0.0, 0.0]]);
                map = map.then(&quarter_turn);
                let expected_x = 90.0 - gain[1] * y - offset[1];
                prop_assert!((map.apply(point).x - expected_x).abs() < 1e-6);
            }
            let there_and_back = map.then(&map.inverse());
            prop_assert!(there_and_back.apply(point).distance(point) < 1e-6);
        }
    }
}
