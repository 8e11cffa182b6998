//! A question about one thing on a user's own screenshot, and its right answer.

use optotype_base::geom::{Delivered, MapsRects, Point, Rect, Size, Transform};
use serde::{Deserialize, Serialize};

use super::Question;
use crate::editions::Edition;
use crate::stack::pointing::{Convention, Order};

/// Where classes of target size part. WCAG asks for 24 pt, and Apple for 44.
const SIZE_BOUNDS: [f64; 4] = [16.0, 24.0, 44.0, 88.0];
/// A point on an edge is inside, however the resize rounded that edge.
const ON_EDGE_PX: f64 = 1e-6;

/// Its coordinates are in the space `S`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Item<S> {
    #[serde(flatten)]
    pub question: Question,
    pub name: String,
    /// Items of one scene succeed and fail together.
    pub scene: String,
    pub kind: String,
    /// The shorter side of its target: points on a page, and pixels of a labelled screenshot.
    pub size: Option<f64>,
    pub truth: Truth<S>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", bound = "")]
pub enum Truth<S> {
    /// A click in any of them.
    Boxes(Vec<Rect<S>>),
    Polygon(Vec<Point<S>>),
    /// No click.
    Absent,
    IsOn(bool),
    Number(String),
}

/// An item, and the image that it is asked about at one setting.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SentItem {
    #[serde(flatten)]
    pub item: Item<Delivered>,
    pub file: String,
    pub sent: Size,
}

impl<S: Copy> Item<S> {
    pub fn mapped<T>(&self, map: &Transform<S, T>) -> Item<T> {
        let truth = match &self.truth {
            Truth::Boxes(boxes) => {
                Truth::Boxes(boxes.iter().map(|it| map.apply_rect(it)).collect())
            }
            Truth::Polygon(corners) => {
                Truth::Polygon(corners.iter().map(|&it| map.apply(it)).collect())
            }
            Truth::Absent => Truth::Absent,
            Truth::IsOn(is_on) => Truth::IsOn(*is_on),
            Truth::Number(number) => Truth::Number(number.clone()),
        };
        Item {
            question: self.question.clone(),
            name: self.name.clone(),
            scene: self.scene.clone(),
            kind: self.kind.clone(),
            size: self.size,
            truth,
        }
    }
}

impl<S: Copy> Truth<S> {
    /// The box around its target, or around the first part of it.
    pub fn bounds(&self) -> Option<Rect<S>> {
        match self {
            Self::Boxes(boxes) => boxes.first().copied(),
            Self::Polygon(corners) => corners
                .iter()
                .map(|at| Rect::new(at.x, at.y, at.x, at.y))
                .reduce(|all, corner| all.union(&corner)),
            _ => None,
        }
    }

    pub fn is_hit_by(&self, click: Point<S>) -> bool {
        match self {
            Self::Boxes(boxes) => boxes.iter().any(|it| it.grown(ON_EDGE_PX).contains(click)),
            Self::Polygon(corners) => is_within(corners, click),
            _ => false,
        }
    }
}

/// By the number of sides that a ray from it crosses.
fn is_within<S: Copy>(corners: &[Point<S>], at: Point<S>) -> bool {
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let is_crossed = |(from, to): &(&Point<S>, &Point<S>)| {
        let spans_it = (from.y > at.y) != (to.y > at.y);
        spans_it && at.x < from.x + (at.y - from.y) / (to.y - from.y) * (to.x - from.x)
    };
    sides.filter(is_crossed).count() % 2 == 1
}

/// A class of target sizes: its rank, and its name, as in `16 to 24 pt`.
pub fn size_class(size: f64, unit: &str) -> (usize, String) {
    let rank = SIZE_BOUNDS.partition_point(|&bound| bound <= size);
    let name = match (SIZE_BOUNDS[..rank].last(), SIZE_BOUNDS.get(rank)) {
        (Some(low), Some(high)) => format!("{low} to {high} {unit}"),
        (Some(low), None) => format!("{low} {unit} or more"),
        (None, _) => format!("under {} {unit}", SIZE_BOUNDS[0]),
    };
    (rank, name)
}

/// How a model is asked to give a click, and how its reply is read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PointForm {
    pub convention: Convention,
    pub order: Order,
}

impl PointForm {
    pub fn prompt(self, instruction: &str, edition: Edition) -> String {
        let words = edition.questions.own_images;
        let units = match self.convention.range() {
            Some(_) => words.in_shares.fill(&[("range", self.convention.word())]),
            None => words.in_pixels.into(),
        };
        let pair = match self.order {
            Order::Xy => "[x, y]",
            Order::Yx => "[y, x]",
        };
        let values = [
            ("instruction", instruction),
            ("units", &units),
            ("pair", pair),
        ];
        words.click.fill(&values)
    }

    pub fn click(self, said: [f64; 2], sent: Size) -> Point<Delivered> {
        let [x, y] = self.order.to_xy(said);
        Transform::<(), Delivered>::per_axis(self.convention.unit(sent), [0.0; 2])
            .apply(Point::new(x, y))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn an_l_shaped_polygon_holds_what_its_two_boxes_hold(x in -1.0..11.0, y in -1.0..11.0) {
            let corners = [(0, 0), (4, 0), (4, 6), (10, 6), (10, 10), (0, 10)];
            let corners = corners.map(|(x, y)| Point::<()>::new(x.into(), y.into()));
            let boxes = vec![Rect::new(0.0, 0.0, 4.0, 10.0), Rect::new(0.0, 6.0, 10.0, 10.0)];
            let click = Point::new(x, y);
            prop_assert_eq!(
                Truth::Polygon(corners.into()).is_hit_by(click),
                Truth::Boxes(boxes).is_hit_by(click)
            );
        }
    }

    #[test]
    fn a_size_on_a_bound_is_in_the_class_above() {
        let names = [15.9, 16.0, 44.0, 88.0].map(|size| size_class(size, "pt").1);
        assert_eq!(
            names,
            ["under 16 pt", "16 to 24 pt", "44 to 88 pt", "88 pt or more"]
        );
    }
}
