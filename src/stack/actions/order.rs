//! Which step comes next.

use optotype_base::geom::{Delivered, Point, Rect};

use super::action::{Action, Part, Step};
use super::aim::{aimed, in_view, whole};
use super::course::Course;
use super::offer::Offer;
use crate::stack::clicks::Frame;

// Places, in shares of the page. Each second one is tried only if the first is missed, to tell a
// scale from an offset. Most are near the top left, so that they stay on the page at 3 times that.
const MOVES: [[f64; 2]; 2] = [[0.3, 0.24], [0.14, 0.1]];
const DOUBLE_CLICKS: [[f64; 2]; 2] = [[0.26, 0.3], [0.13, 0.16]];
const DRAG: [[f64; 2]; 2] = [[0.14, 0.3], [0.31, 0.14]];
/// These stay on it if the distance scrolled is added to them, or taken away.
const AFTER_SCROLL: [[f64; 2]; 2] = [[0.52, 0.52], [0.44, 0.44]];
const AFTER_RESIZE: [[f64; 2]; 2] = [[0.32, 0.32], [0.16, 0.16]];
/// Its corners. It holds a chart's text.
const ZOOM: [[f64; 2]; 2] = [[0.18, 0.18], [0.48, 0.48]];

impl Course {
    /// `None` when it is done, or has no chart to aim in. The last step is taken to be over.
    pub fn next(&self, offer: &Offer) -> Option<Step> {
        let view = self.view.as_ref()?;
        if self.of(Part::Restore).count() > 0 {
            return None;
        }
        // The offer may change, but the opening is never gone back to.
        let is_opening = |part| matches!(part, Part::Opening | Part::Search);
        if self.attempts.iter().all(|one| is_opening(one.step.part))
            && let Some(step) = self.next_opening(offer, view)
        {
            return Some(step);
        }
        let may_go_on = !self.has_lost_a_press() && !view.frame.to_image.is_turned();
        let later = may_go_on.then(|| self.next_later(offer, &view.frame));
        later.flatten().or_else(|| self.next_restoring())
    }

    fn next_later(&self, offer: &Offer, frame: &Frame) -> Option<Step> {
        let clicks = self.landings();
        let aim = |shares| aimed(clicks.as_ref(), frame, shares);
        let is_untried = |part| self.of(part).count() == 0;
        let may_point = self.knows_where_clicks_land() && self.unfollowed_pt.is_none();
        // Whatever moved that click would move every later press.
        let may_press = may_point && !self.has_missed(Part::AfterScroll);
        let pointed = |part, places: [[f64; 2]; 2], action: fn(Point<Delivered>) -> Action| {
            let tried = self.of(part).count();
            let place = places
                .get(tried)
                .filter(|_| tried == 0 || self.has_missed(part))?;
            Some(Step::of(part, action(aim(*place))))
        };
        let has_scrolled = self.page.scroll != [0.0; 2];
        let has_resized = self.of(Part::Resize).any(|one| one.resized().is_some());
        // The picture that it would be aimed in may be of the old size.
        let is_redrawn = self
            .of(Part::Resize)
            .all(|one| one.frame.page != frame.page);

        let zoom = || {
            let step = Step::of(Part::Zoom, Action::Zoom(zoomed_region(frame)));
            (offer.zoom && is_untried(Part::Zoom)).then_some(step)
        };
        let drag = || {
            let [from, to] = DRAG.map(aim);
            let step = Step::of(Part::Drag, Action::Drag { from, to });
            (offer.drag && may_press && is_untried(Part::Drag)).then_some(step)
        };
        let when = |is_due: bool, step: Option<Step>| step.filter(|_| is_due);
        let steps = [
            zoom(),
            when(
                offer.moves && may_point,
                pointed(Part::Move, MOVES, Action::Move),
            ),
            self.next_scroll_away(offer, frame),
            when(
                has_scrolled && may_point && is_untried(Part::Drag) && is_untried(Part::Resize),
                pointed(Part::AfterScroll, AFTER_SCROLL, Action::Click),
            ),
            self.next_scroll_back(offer, frame),
            drag(),
            when(
                offer.double_click && may_press,
                pointed(Part::DoubleClick, DOUBLE_CLICKS, Action::DoubleClick),
            ),
            self.next_resizing(offer, frame),
            when(
                has_resized && is_redrawn && may_press,
                pointed(Part::AfterResize, AFTER_RESIZE, Action::Click),
            ),
        ];
        steps.into_iter().flatten().next()
    }

    fn knows_where_clicks_land(&self) -> bool {
        self.landings()
            .is_some_and(|clicks| clicks.all.len() > 1 && !clicks.scatter())
    }
}

fn zoomed_region(frame: &Frame) -> Rect<Delivered> {
    let [from, to] = ZOOM.map(|shares| whole(frame.to_image.apply(in_view(frame, shares))));
    Rect::new(from.x, from.y, to.x, to.y)
}
