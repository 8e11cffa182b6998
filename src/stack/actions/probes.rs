//! Chooses the first clicks, before anything is known of the tool's units. On a real desktop, one
//! that leaves the page presses something else.

use optotype_base::geom::{Delivered, MapsRects, OnScreen, Point, Rect, Transform};
use optotype_chart::screen::ScreenInternals;

use crate::stack::clicks::Frame;

/// A guess is heeded only if it leaves this much room, in the tool's units.
const LEAST_ROOM: f64 = 16.0;
/// The second probe stays on the page even if clicks go this many times as far as they should.
const MOST_GAIN: f64 = 4.2;

/// What is known before the first click.
pub struct Scene {
    pub frame: Frame,
    /// The screen's size in the tool's units, as the tool states it.
    pub click_space: Option<[f64; 2]>,
    /// Where the browser says that its window is among the monitors.
    pub window: Option<[f64; 2]>,
}

impl Scene {
    /// Where the page is in the tool's units, under each thing that tools do, the likeliest first.
    fn guesses(&self) -> Vec<Rect<Delivered>> {
        let bounds = self.frame.page.bounds();
        let in_image = self.frame.to_image.apply_rect(&bounds);
        let scaled = |by: [f64; 2]| Transform::per_axis(by, [0.0; 2]).apply_rect(&in_image);
        let per_point = self.frame.to_image.gains();
        let sides = self.frame.image.sides();
        let scale = self.frame.page.scale();

        let mut guesses = vec![scaled([1.0; 2])];
        if let Some(space) = self.click_space {
            guesses.push(scaled([0, 1].map(|axis| space[axis] / sides[axis])));
        }
        guesses.extend([
            // The screen's points, the page's own, and the screen's pixels.
            scaled(per_point.map(|pixels| 1.0 / pixels)),
            Rect::new(0.0, 0.0, bounds.right, bounds.bottom),
            scaled(per_point.map(|pixels| scale / pixels)),
            // It converts, and is wrong by the device's scale, or by a common one.
            scaled([1.0 / scale; 2]),
            scaled([0.5; 2]),
            scaled([1.0 / 3.0; 2]),
            scaled(sides.map(|side| 1000.0 / side)),
        ]);
        guesses
    }

    /// The first probe. There are two if the browser puts the page where the screenshot does not
    /// reach, as on another monitor. A tool may count from the main monitor, and if it does not,
    /// that click is most likely off every screen.
    pub fn first_probes(&self) -> Vec<Point<Delivered>> {
        let narrowed = |safe: Rect<Delivered>, guess: Rect<Delivered>| {
            let both = safe.intersection(&guess);
            let is_roomy = |both: &Rect<Delivered>| both.width().min(both.height()) >= LEAST_ROOM;
            both.filter(is_roomy).unwrap_or(safe)
        };
        let safest = self.guesses().into_iter().reduce(narrowed);
        let mut probes = Vec::from_iter(self.among_monitors());
        probes.extend(safest.map(|safe| safe.centre()));
        probes
    }

    /// The middle of the page by the browser's word, if the screenshot does not reach so far.
    pub fn among_monitors(&self) -> Option<Point<Delivered>> {
        let [left, top] = self.window?;
        let [width, height] = self.frame.page.points();
        let middle = Point::new(left + width / 2.0, top + height / 2.0);
        let per_point = self.frame.to_image.gains();
        let [across, down] = [0, 1].map(|axis| self.frame.image.sides()[axis] / per_point[axis]);
        (!Rect::new(0.0, 0.0, across, down).contains(middle)).then_some(middle)
    }

    /// A short step from the first, towards the side of the page that has more room.
    pub fn second_probe(
        &self,
        sent: Point<Delivered>,
        landed: Point<OnScreen>,
    ) -> Point<Delivered> {
        let per_point = self.frame.to_image.gains();
        let step = |axis: usize, at: f64| {
            let side = self.frame.page.points()[axis];
            let room = if at < side / 2.0 { side - at } else { -at };
            // The tool may take the image's pixels or the screen's points.
            room * per_point[axis].min(1.0) / MOST_GAIN
        };
        Point::new(sent.x + step(0, landed.x), sent.y + step(1, landed.y))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A page at scale 1, this far into a screenshot of 3840x1080.
    fn scene(left: f64, window: Option<[f64; 2]>) -> Scene {
        Scene {
            frame: Frame {
                page: "1920x1080@1".parse().unwrap(),
                image: [3840, 1080].into(),
                to_image: Transform::per_axis([1.0; 2], [left, 0.0]),
                sight: Default::default(),
            },
            click_space: None,
            window,
        }
    }

    #[test]
    fn the_first_probe_is_on_the_page_even_at_three_times_its_place() {
        let [probe] = scene(0.0, None).first_probes()[..] else {
            panic!("one monitor gets one probe");
        };
        assert!(probe.x > 0.0 && 3.0 * probe.x < 1920.0 && 3.0 * probe.y < 1080.0);
    }

    #[test]
    fn a_page_on_the_right_monitor_is_probed_there() {
        let probes = scene(1920.0, Some([1920.0, 0.0])).first_probes();
        assert!(
            probes
                .iter()
                .all(|probe| (1920.0..3840.0).contains(&probe.x))
        );
    }

    #[test]
    fn left_of_the_main_monitor_the_place_that_cannot_be_on_it_comes_first() {
        let probes = scene(0.0, Some([-1920.0, 0.0])).first_probes();
        assert_eq!(probes[0], Point::new(-960.0, 540.0));
        assert!((0.0..1920.0).contains(&probes[1].x));
    }
}
