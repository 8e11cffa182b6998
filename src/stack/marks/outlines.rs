//! Finds the outlines that a tool has drawn for some elements, wherever it has put them.

use optotype_base::geom::{Delivered, MapsRects, Point, Transform};

use super::ink::{Area, Ink, slices};

/// How far to either side of an edge its line may be.
const REACH_PT: f64 = 3.0;
const LEAST_REACH_PX: f64 = 2.0;
/// A tool may leave this much room round an element.
const PADDINGS_PT: [f64; 3] = [0.0, 4.0, 8.0];
/// The sparsest dashes ink a third of a side, and some are lost on the chart's own ink.
const LEAST_INKED: f64 = 0.22;
/// Of the eight halves of its sides. A line is lost where the chart has its colour.
const FEWEST_HALVES: usize = 6;
/// A grid's line still goes on this far past a corner.
const RUN_ON_PT: f64 = 14.0;
/// The scales at which marks are looked for.
pub const GAINS: std::ops::Range<f64> = 0.25..3.2;

type Map = Transform<Delivered, Delivered>;

impl Ink {
    /// The outline that is on this element.
    pub fn outline_on(&self, element: &Area) -> Option<Area> {
        let mut padded = PADDINGS_PT
            .iter()
            .map(|by| element.grown(by * self.per_point));
        padded.find(|area| self.is_outlined(area))
    }

    /// The middle of each outline and of its element, if a scale or a shift has moved them all.
    pub fn outlines_elsewhere(
        &self,
        elements: &[Area],
    ) -> Vec<(Point<Delivered>, Point<Delivered>)> {
        // They are drawn in the image's pixels, or else in points.
        let shifted = |gain| self.best_of(self.shifts(gain, elements), elements);
        let found = (shifted(1.0).or_else(|| self.best_of(self.scales(), elements)))
            .or_else(|| shifted(self.per_point.recip()));
        let Some(map) = found else {
            return Vec::new();
        };
        let shown = elements.iter().filter(|it| self.shows(&map.apply_rect(it)));
        shown
            .map(|it| (map.apply(it.centre()), it.centre()))
            .collect()
    }

    /// In pixels, where it is drawn.
    pub fn thickness(&self, outline: &Area) -> f64 {
        let across = |(band, axis)| slices(band, axis).map(|slice| self.count(&slice));
        let mut counts = Vec::from_iter(self.bands(outline).into_iter().flat_map(across));
        counts.retain(|&count| count > 0);
        counts.sort_unstable();
        counts.get(counts.len() / 2).copied().unwrap_or(0).into()
    }

    /// Where each side's line may be, and the axis that it runs along.
    pub fn bands(&self, area: &Area) -> [(Area, usize); 4] {
        let reach = self.reach();
        let level = |y: f64| (Area::new(area.left, y - reach, area.right, y + reach), 0);
        let upright = |x: f64| (Area::new(x - reach, area.top, x + reach, area.bottom), 1);
        [
            level(area.top),
            level(area.bottom),
            upright(area.left),
            upright(area.right),
        ]
    }

    fn reach(&self) -> f64 {
        (REACH_PT * self.per_point).max(LEAST_REACH_PX)
    }

    fn is_outlined(&self, area: &Area) -> bool {
        // Nearly every place that is tried fails here.
        if self.count(&area.grown(self.reach())) == 0 {
            return false;
        }
        let bands = self.bands(area);
        let halves = bands
            .iter()
            .map(|&(band, axis)| self.inked_halves(band, axis));
        let running_on = bands
            .iter()
            .filter(|&&(band, axis)| self.runs_on(band, axis));
        bands
            .iter()
            .filter(|(band, _)| self.count(band) > 0)
            .count()
            > 2
            && halves.sum::<usize>() >= FEWEST_HALVES
            && running_on.count() < 2
    }

    /// How many halves of the band have a line, since a badge may fill one.
    fn inked_halves(&self, band: Area, axis: usize) -> usize {
        let inked = Vec::from_iter(slices(band, axis).map(|slice| self.count(&slice) > 0));
        let has_line = |half: &&[bool]| {
            let length = half.iter().filter(|&&is_inked| is_inked).count();
            length as f64 >= LEAST_INKED * half.len() as f64
        };
        let (first, second) = inked.split_at(inked.len() / 2);
        [first, second].into_iter().filter(has_line).count()
    }

    fn runs_on(&self, band: Area, axis: usize) -> bool {
        let [near, far] = [self.reach(), self.reach() + RUN_ON_PT * self.per_point];
        let Area {
            left,
            top,
            right,
            bottom,
            ..
        } = band;
        let ends = match axis {
            0 => [
                Area::new(left - far, top, left - near, bottom),
                Area::new(right + near, top, right + far, bottom),
            ],
            _ => [
                Area::new(left, top - far, right, top - near),
                Area::new(left, bottom + near, right, bottom + far),
            ],
        };
        ends.into_iter().all(|end| self.inked_halves(end, axis) > 0)
    }

    /// Those that keep the elements' common middle on the page.
    fn shifts(&self, gain: f64, elements: &[Area]) -> impl Iterator<Item = Map> {
        let all = elements.iter().fold(elements[0], |all, it| all.union(it));
        let middle = all.centre();
        let step = self.reach();
        let steps = move |from: f64, to: f64| {
            (0..((to - from) / step) as u32).map(move |n| from + step * f64::from(n))
        };
        let page = self.page;
        steps(page.top, page.bottom).flat_map(move |y| {
            let to = move |x| Map::per_axis([gain; 2], [x - gain * middle.x, y - gain * middle.y]);
            steps(page.left, page.right).map(to)
        })
    }

    /// The axes differ where an image was stretched, which is never by much.
    fn scales(&self) -> impl Iterator<Item = Map> {
        let step = 1.0 + self.reach() / self.page.right.max(self.page.bottom);
        let gains = move |from: f64, to: f64| {
            std::iter::successors(Some(from), move |gain| Some(gain * step))
                .take_while(move |&gain| gain < to)
        };
        gains(GAINS.start, GAINS.end).flat_map(move |across| {
            gains(across / 1.4, across * 1.4)
                .map(move |down| Map::per_axis([across, down], [0.0; 2]))
        })
    }

    /// Neighbouring maps fit alike, and the truth is in the middle of those that fit best.
    fn best_of(&self, maps: impl Iterator<Item = Map>, elements: &[Area]) -> Option<Map> {
        let mut fitting =
            Vec::from_iter(maps.filter_map(|map| Some((self.fit(&map, elements)?, map))));
        let best = fitting.iter().map(|(fit, _)| *fit).max()?;
        fitting.retain(|(fit, _)| *fit == best);
        let middle = |row: usize, column: usize| {
            let terms = fitting.iter().map(|(_, map)| map.matrix()[row][column]);
            terms.sum::<f64>() / fitting.len() as f64
        };
        let map = Map::per_axis([middle(0, 0), middle(1, 1)], [middle(0, 2), middle(1, 2)]);
        self.fit(&map, elements).map(|_| map)
    }

    /// How many halves of sides have a line. `None` unless each element in view is outlined.
    fn fit(&self, map: &Map, elements: &[Area]) -> Option<usize> {
        let (mut outlined, mut halves) = (0, 0);
        for element in elements {
            let area = map.apply_rect(element);
            if self.is_outlined(&area) {
                outlined += 1;
                let bands = self.bands(&area).into_iter();
                halves += bands
                    .map(|(band, axis)| self.inked_halves(band, axis))
                    .sum::<usize>();
            } else if self.shows(&area) {
                return None;
            }
        }
        (outlined >= 2).then_some(halves)
    }
}
