//! What a tool is asked to do. Points are whole pixels of the latest image, and are sent as they are.

use std::fmt;

use optotype_base::geom::{Delivered, Point, Rect, Size};
use optotype_base::keywords;
use optotype_chart::target::Marker;

use super::offer::Scrolls;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Click(Point<Delivered>),
    DoubleClick(Point<Delivered>),
    Move(Point<Delivered>),
    Drag {
        from: Point<Delivered>,
        to: Point<Delivered>,
    },
    /// A tool is given the one of the two distances that it takes.
    Scroll {
        at: Point<Delivered>,
        way: Way,
        pixels: f64,
        notches: u32,
    },
    Zoom(Rect<Delivered>),
    /// In points.
    Resize(Size),
    /// A quarter turn. The second one turns back.
    Turn,
}

keywords! {
    /// Where the view goes in the document. A finger moves the other way.
    pub enum Way {
        Up = "up",
        Down = "down",
        Left = "left",
        Right = "right",
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    /// The label of the marker that it is aimed at, if any.
    pub marker: Option<String>,
    /// Where that marker is, if the click was mapped from there so as to stay on the page.
    pub(super) converted_from: Option<Point<Delivered>>,
    pub(super) part: Part,
    /// How the tool takes it, if it is a scroll.
    pub(super) scrolls: Option<Scrolls>,
}

/// The parts of the course, in order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    Opening,
    /// Moves that look for the page, after a click has missed it.
    Search,
    Zoom,
    Move,
    Scroll,
    AfterScroll,
    Drag,
    DoubleClick,
    Resize,
    AfterResize,
    Restore,
}

impl Step {
    /// An opening click on a marker that the user has named.
    pub fn click_on(marker: &Marker<Delivered>) -> Self {
        let at = Point::new(marker.at.x.round(), marker.at.y.round());
        Self {
            marker: Some(marker.label.clone()),
            ..Self::of(Part::Opening, Action::Click(at))
        }
    }

    pub(super) fn of(part: Part, action: Action) -> Self {
        Self {
            action,
            marker: None,
            converted_from: None,
            part,
            scrolls: None,
        }
    }
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Click(_) => "click",
            Self::DoubleClick(_) => "double click",
            Self::Move(_) => "move",
            Self::Drag { .. } => "drag",
            Self::Scroll { .. } => "scroll",
            Self::Zoom(_) => "zoom",
            Self::Resize(_) => "resize",
            Self::Turn => "turn",
        }
    }

    /// Where it begins.
    pub fn point(self) -> Option<Point<Delivered>> {
        match self {
            Self::Click(at) | Self::DoubleClick(at) | Self::Move(at) => Some(at),
            Self::Drag { from: at, .. } | Self::Scroll { at, .. } => Some(at),
            Self::Zoom(_) | Self::Resize(_) | Self::Turn => None,
        }
    }

    pub(super) fn presses(self) -> bool {
        matches!(
            self,
            Self::Click(_) | Self::DoubleClick(_) | Self::Drag { .. }
        )
    }
}

impl Way {
    /// The distance across and down.
    pub fn of(self, distance: f64) -> [f64; 2] {
        let mut both = [0.0; 2];
        both[self.axis()] = self.sign() * distance;
        both
    }

    pub fn axis(self) -> usize {
        usize::from(matches!(self, Self::Up | Self::Down))
    }

    pub(super) fn sign(self) -> f64 {
        match self {
            Self::Down | Self::Right => 1.0,
            Self::Up | Self::Left => -1.0,
        }
    }

    pub(super) fn along(axis: usize, by: f64) -> Self {
        [[Self::Left, Self::Right], [Self::Up, Self::Down]][axis][usize::from(by > 0.0)]
    }
}

/// A point, to the nearest unit.
pub struct At<S>(pub Point<S>);

impl<S> fmt::Display for At<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero turns a negative zero into a plain one.
        let [x, y] = [self.0.x, self.0.y].map(|value| value.round() + 0.0);
        write!(f, "({x}, {y})")
    }
}

/// A rectangle, to the nearest unit.
pub struct Area<S>(pub Rect<S>);

impl<S> fmt::Display for Area<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let corner = At::<S>(Point::new(self.0.left, self.0.top));
        write!(
            f,
            "{:.0}x{:.0} from {corner}",
            self.0.width(),
            self.0.height()
        )
    }
}
