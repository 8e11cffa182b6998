//! Chooses where to click next. A click that leaves the page presses something else.

use optotype_base::geom::{Delivered, OnScreen, Point, Rect};

use super::landings::{Landing, Landings};

/// No click is aimed nearer to the page's edge than this share of its side, and this many points.
const MARGIN: (f64, f64) = (0.025, 8.0);

impl Landings {
    /// Where a click at this point of the image would land, if that is well inside the page.
    pub fn expected(&self, at: Point<Delivered>) -> Option<Point<OnScreen>> {
        let [width, height] = self.frame.page.points();
        let [across, down] = [width, height].map(|side| (MARGIN.0 * side).max(MARGIN.1));
        let inside = Rect::new(across, down, width - across, height - down);
        let landed = self.to_page()?.apply(at);
        inside.contains(landed).then_some(landed)
    }

    /// The choice whose click would tell the most: it lands the furthest from every earlier one.
    pub fn most_telling<T>(
        &self,
        choices: impl Iterator<Item = (T, Point<OnScreen>)>,
    ) -> Option<T> {
        let novelty = |at: Point<OnScreen>| {
            let distance = |earlier: &Landing| earlier.landed.distance(at);
            self.all.iter().map(distance).fold(f64::INFINITY, f64::min)
        };
        let best = choices.max_by(|(_, a), (_, b)| novelty(*a).total_cmp(&novelty(*b)));
        best.map(|(choice, _)| choice)
    }
}
