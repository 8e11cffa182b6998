//! Where clicks were meant to land and where they did, and the map from image to page that they give.

use optotype_base::geom::{Delivered, OnScreen, Point, Size, Transform};
use optotype_chart::observer::Inspection;
use optotype_chart::screen::Screen;
use optotype_stats::Line;

use super::sight::Sight;
use crate::stack::pointing::Convention;

/// With a smaller slope, clicks do not move along that axis.
const LEAST_SLOPE: f64 = 1e-6;
/// Tools and pages each round to a whole point.
const ROUNDING_PT: f64 = 2.0;
/// Clicks that span less than this share of the page give a poor offset.
const CLOSE_TOGETHER: f64 = 0.25;

/// A screenshot in which clicks are aimed.
#[derive(Clone, Copy)]
pub struct Frame {
    pub page: Screen,
    pub image: Size,
    pub to_image: Transform<OnScreen, Delivered>,
    pub sight: Sight,
}

impl Frame {
    /// `None` if it shows no chart.
    pub fn of(seen: &Inspection) -> Option<Self> {
        let page = seen.chart.as_ref()?.screen;
        Some(Self {
            page,
            image: seen.image.size,
            to_image: page.to_pixels().then(&seen.matrix?),
            sight: Sight::default(),
        })
    }

    /// That of a screenshot which holds the page's own pixels.
    pub fn of_page(page: Screen) -> Self {
        Self {
            page,
            image: page.pixels(),
            to_image: page
                .to_pixels()
                .then(&Transform::per_axis([1.0; 2], [0.0; 2])),
            sight: Sight::default(),
        }
    }

    /// In points.
    pub fn page_size(&self) -> Size {
        self.page.points().map(|side| side.round() as u32).into()
    }

    pub fn on_page(&self, at: Point<Delivered>) -> Point<OnScreen> {
        self.to_image.inverse().apply(at)
    }

    /// The miss on one axis that rounding can explain. A point may be given in whole pixels or in
    /// thousandths of the page, and a gain magnifies half of that rounding.
    pub fn slack_pt(&self, gain: f64) -> f64 {
        let [across, down] = self.to_image.gains();
        let [width, height] = self.page.points();
        let [wide, tall] = self.sight.unit(Convention::Pixels, self.image);
        let steps_pt = wide.max(tall).max(1.0) / across.min(down) + width.max(height) / 1000.0;
        ROUNDING_PT + steps_pt * (1.0 + gain.max(1.0)) / 2.0
    }
}

#[derive(Clone, Copy)]
pub struct Landing {
    /// What the screenshot shows at the coordinates that were given.
    pub intended: Point<OnScreen>,
    pub landed: Point<OnScreen>,
}

impl Landing {
    pub fn miss_pt(&self) -> f64 {
        self.intended.distance(self.landed)
    }
}

pub struct Landings {
    /// That of the latest click.
    pub frame: Frame,
    pub all: Vec<Landing>,
}

impl Landings {
    /// Where a click at an image's coordinates lands. `None` unless clicks move on both axes.
    pub fn to_page(&self) -> Option<Transform<Delivered, OnScreen>> {
        per_axis([0, 1].map(|axis| line(&self.along(axis))))
    }

    /// The same, but with no offset where clicks lie close together and a gain explains them.
    pub(super) fn simplest_to_page(&self) -> Option<Transform<Delivered, OnScreen>> {
        per_axis([0, 1].map(|axis| {
            let pairs = self.along(axis);
            let px_per_pt = self.frame.to_image.gains()[axis];
            let near_px = CLOSE_TOGETHER * self.frame.page.points()[axis] * px_per_pt;
            let slope = slope_from_corner(&pairs);
            let slack_pt = self.frame.slack_pt(slope * px_per_pt);
            let is_explained = |&(given, landed): &(f64, f64)| {
                (given - pairs[0].0).abs() < near_px && (slope * given - landed).abs() <= slack_pt
            };
            if pairs.iter().all(is_explained) {
                (slope, 0.0)
            } else {
                line(&pairs)
            }
        }))
    }

    /// Each click's coordinate in the image, and on the page.
    pub(super) fn along(&self, axis: usize) -> Vec<(f64, f64)> {
        let pair = |one: &Landing| {
            let given = self.frame.to_image.apply(one.intended);
            [(given.x, one.landed.x), (given.y, one.landed.y)][axis]
        };
        self.all.iter().map(pair).collect()
    }
}

/// Its slope and intercept. Clicks at one place give only a slope.
fn line(pairs: &[(f64, f64)]) -> (f64, f64) {
    match Line::through(pairs.iter().copied()) {
        Some(line) => (line.slope, line.intercept),
        None => (slope_from_corner(pairs), 0.0),
    }
}

fn slope_from_corner(pairs: &[(f64, f64)]) -> f64 {
    let products: f64 = pairs.iter().map(|(given, landed)| given * landed).sum();
    let squares: f64 = pairs.iter().map(|(given, _)| given * given).sum();
    products / squares
}

fn per_axis(lines: [(f64, f64); 2]) -> Option<Transform<Delivered, OnScreen>> {
    let slopes = lines.map(|(slope, _)| slope);
    let moves_both_ways = slopes.iter().all(|slope| slope.abs() > LEAST_SLOPE);
    moves_both_ways.then(|| Transform::per_axis(slopes, lines.map(|(_, intercept)| intercept)))
}
