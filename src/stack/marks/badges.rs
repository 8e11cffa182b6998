//! Finds the solid labels that a tool has drawn, and tells whose each is.

use optotype_base::geom::{Delivered, Point, Transform};

use super::correction::Correction;
use super::ink::{Area, Ink, slices};
use super::outlines::GAINS;

/// A badge's own digits leave it this full, and no line or corner of an outline is.
const DENSE: f64 = 0.65;
const SOLID: f64 = 0.9;
/// The page has few elements, so more marks than this are of something else, such as a grid.
const MOST_BADGES: usize = 12;
/// A badge's middle may be this far outside its element.
const REACH_PT: f64 = 30.0;
/// Badges of one digit and of three differ in their middles.
const SLACK_PT: f64 = 9.0;
/// A scale moves the corner that a badge is drawn at, and not its middle.
const SLACK_OF_A_SCALE_PT: f64 = 24.0;
/// Anything wider or taller is a panel.
const LARGEST_PT: [f64; 2] = [120.0, 60.0];
const SMALLEST_LABEL_PT: [f64; 2] = [10.0, 11.0];

impl Ink {
    /// `None` if there are too many.
    pub fn badges(&self, outlines: &[Area]) -> Option<Vec<Area>> {
        let lines = outlines.iter().map(|it| self.thickness(it));
        let line = lines.fold(1.0, f64::max);
        let mut badges = self.patches(2.0 * line + 3.0, DENSE)?;
        // One that is hardly thicker than a line has no holes, since its digits have blurred.
        let mut small = self.patches(line.max(2.0) + 2.0, SOLID).unwrap_or_default();
        small.retain(|it| {
            self.stands_alone(it) && badges.iter().all(|known| known.intersection(it).is_none())
        });
        badges.extend(small);
        // The corner of a thick outline is solid too, and two dashes may meet there.
        badges.retain(|it| it.height() > line + line.max(2.0));
        (badges.len() <= MOST_BADGES).then_some(badges)
    }

    /// Where squares of this side are inked to this share.
    fn patches(&self, side: f64, least_share: f64) -> Option<Vec<Area>> {
        let half = (side / 2.0).floor();
        let mut patches: Vec<Area> = Vec::new();
        for at in &self.pixels {
            let [left, top] = [at.x - half, at.y - half];
            let window = Area::new(left, top, left + side, top + side);
            if self.share(&window) < least_share {
                continue;
            }
            // The digits may part a badge's two ends.
            let near = window.grown(4.0 * self.per_point);
            let touching = patches.extract_if(.., |it| it.intersection(&near).is_some());
            let joined = touching.fold(window, |all, it| all.union(&it));
            patches.push(joined);
            if patches.len() > 4 * MOST_BADGES {
                return None;
            }
        }
        let [widest, tallest] = LARGEST_PT.map(|side| side * self.per_point);
        let mut badges = Vec::from_iter(patches.into_iter().filter_map(|it| self.trimmed(it)));
        badges.retain(|it| it.width() <= widest && it.height() <= tallest && self.share(it) >= 0.5);
        Some(badges)
    }

    fn trimmed(&self, patch: Area) -> Option<Area> {
        [1, 0].into_iter().try_fold(patch, |area, axis| {
            let mut solid = slices(area, axis).filter(|slice| self.share(slice) >= 0.5);
            Some(solid.next()?.union(&solid.next_back()?))
        })
    }

    /// A pointer's arrow, cross or disc is not, nor is a crossing of lines.
    pub fn is_a_label(&self, patch: &Area) -> bool {
        let [least_width, least_height] = SMALLEST_LABEL_PT.map(|side| side * self.per_point);
        let inside = patch.grown(-1.0);
        let rim = [0, 1].into_iter().flat_map(|axis| {
            [
                slices(inside, axis).next(),
                slices(inside, axis).next_back(),
            ]
        });
        patch.width() >= least_width
            && patch.height() >= least_height
            && rim.flatten().filter(|side| self.share(side) >= 0.8).count() >= 3
    }

    /// Whether it has a badge's shape, and no line runs through it.
    fn stands_alone(&self, patch: &Area) -> bool {
        let [width, height] = [patch.width(), patch.height()];
        let around = self.count(&patch.grown(2.0)) - self.count(patch);
        let ring = (width + 4.0) * (height + 4.0) - width * height;
        let is_oblong = height >= 3.0 && width > height && width < 3.0 * height;
        is_oblong && f64::from(around) < 0.35 * ring
    }

    /// Without the line of an outline that it stands on.
    pub fn height_of(&self, badge: &Area, outlines: &[Area]) -> f64 {
        let foot = Point::new(badge.centre().x, badge.bottom);
        let under = outlines
            .iter()
            .find(|it| self.bands(it)[0].0.contains(foot));
        badge.height() - under.map_or(0.0, |it| self.thickness(it).min(2.0))
    }

    /// Where the middle of this element's badge may be.
    pub fn reach_of(&self, element: &Area) -> Area {
        element.grown(REACH_PT * self.per_point)
    }

    pub fn badge_at(&self, element: &Area, badges: &[Area]) -> Option<Area> {
        let near = self.reach_of(element);
        let own = badges.iter().filter(|badge| near.contains(badge.centre()));
        own.copied()
            .max_by(|a, b| a.height().total_cmp(&b.height()))
    }

    /// What would bring the badges to their elements, if they stand as the elements do.
    pub fn correction_of(&self, badges: &[Area], elements: &[Area]) -> Option<Correction> {
        let mut fitting = Vec::new();
        for share in [0.0, 0.5, 1.0]
            .into_iter()
            .flat_map(|x| [0.0, 0.5, 1.0].map(|y| [x, y]))
        {
            let anchor = |it: &Area| {
                Point::new(
                    it.left + share[0] * it.width(),
                    it.top + share[1] * it.height(),
                )
            };
            let anchors = Vec::from_iter(elements.iter().map(anchor));
            for (own, at) in anchors
                .iter()
                .flat_map(|own| badges.iter().map(move |it| (own, it.centre())))
            {
                let shift = Correction::shifting([own.x - at.x, own.y - at.y]);
                let scale = Correction::scaling([own.x.hypot(own.y) / at.x.hypot(at.y); 2]);
                for (correction, slack_pt, fewest) in
                    [(shift, SLACK_PT, 3), (scale, SLACK_OF_A_SCALE_PT, 2)]
                {
                    let misses = self.misses(correction, badges, &anchors);
                    let worst = misses.iter().copied().fold(0.0, f64::max) / self.per_point;
                    let is_likely = GAINS.contains(&correction.factor[0].recip());
                    if is_likely && misses.len() >= fewest && worst <= slack_pt {
                        fitting.push((worst / slack_pt, correction));
                    }
                }
            }
        }
        let (_, best) = fitting.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(best)
    }

    /// For each anchor whose badge would be on the page, how far the nearest one is from there.
    fn misses(
        &self,
        correction: Correction,
        badges: &[Area],
        anchors: &[Point<Delivered>],
    ) -> Vec<f64> {
        let to_drawn = Transform::per_axis(correction.factor, correction.shift).inverse();
        let places = anchors.iter().map(|&anchor| to_drawn.apply(anchor));
        let nearest = |place: Point<Delivered>| {
            let distances = badges.iter().map(|badge| badge.centre().distance(place));
            distances.fold(f64::INFINITY, f64::min)
        };
        places
            .filter(|&place| self.page.contains(place))
            .map(nearest)
            .collect()
    }
}
