//! Compares what was asked with what the page reported. One fault gives one finding.

use optotype_base::finding::{Finding, Severity};
use optotype_base::geom::{MapsRects, Point, Rect};

use super::action::{Action, Area, Part};
use super::aim::as_clicks_land;
use super::attempt::Attempt;
use super::course::Course;
use super::findings::{
    ActionIgnored, DragNeverReleased, DragNotHeld, NotDoubled, ScrollNotShown, ZoomBlurred,
    ZoomElsewhere, ZoomOfNothing,
};
use super::miss::Miss;
use super::places::severity_of;
use super::zoom::{Zoomed, is_same_region};
use crate::stack::clicks::{Clicker, Landing};

impl Course {
    /// It may be asked at any time. A step that is still under way is left out.
    pub fn findings(&self, clicker: Clicker) -> Vec<Finding> {
        let mut findings = self.judge_opening(clicker);
        let clicks_are_at_fault = findings.iter().any(|it| it.severity == Severity::Fault);
        let (of_scrolls, unscrolled) = self.judge_scrolls();
        let (of_size, unresized) = self.judge_size();

        findings.extend(self.judge_zoom(clicker));
        findings.extend(self.judge_places(clicker));
        findings.extend(of_scrolls);
        findings.extend(self.unfollowed_pt.map(|by| ScrollNotShown(by).raise()));
        findings.extend(self.judge_click_after_scroll());
        findings.extend(self.carried_out(Part::Drag).find_map(of_drag));
        findings.extend(
            self.carried_out(Part::DoubleClick)
                .find_map(of_double_click),
        );
        findings.extend(of_size);
        // A wrong map may be wrong in another way at another size.
        if !clicks_are_at_fault {
            findings.extend(self.judge_click_after_resize(clicker));
        }

        for mut finding in [unscrolled, unresized, self.unfelt()].into_iter().flatten() {
            // An agent may leave out an action that its model's tool has, or we may have put it in
            // words that it does not take.
            if !matches!(clicker, Clicker::Tool { .. }) {
                finding.severity = Severity::Note;
            }
            findings.push(finding);
        }
        findings
    }

    fn unfelt(&self) -> Option<Finding> {
        let parts = [Part::Move, Part::Drag, Part::DoubleClick].into_iter();
        let firsts = parts.filter_map(|part| self.carried_out(part).next());
        let is_unfelt = |one: &&Attempt| {
            one.landed().is_none() && !one.was_swiped() && !is_drag_without_press(one)
        };
        let names = Vec::from_iter(firsts.filter(is_unfelt).map(|one| one.step.action.name()));
        (!names.is_empty()).then(|| ActionIgnored(&names.join(" and a ")).raise())
    }

    fn judge_zoom(&self, clicker: Clicker) -> Option<Finding> {
        let zoom = self.carried_out(Part::Zoom).next()?;
        let Action::Zoom(region) = zoom.step.action else {
            return None;
        };
        // Whatever scatters the clicks may move a region too.
        if self
            .landings()
            .is_some_and(|clicks| clicks.all.len() > 1 && clicks.scatter())
        {
            return None;
        }
        let frame = &zoom.frame;
        let asked = frame.to_image.inverse().apply_rect(&region);
        let (shown, lost_detail) = match zoom.zoomed? {
            Zoomed::Of { shown, lost_detail } => (shown, lost_detail),
            // A region that is mapped as wrongly as the clicks may be off the page.
            Zoomed::Unknown if self.landings().is_some_and(|it| !it.all_land()) => return None,
            // An agent that has no zoom may answer with its usual screenshot.
            Zoomed::Screenshot => {
                let is_tool = matches!(clicker, Clicker::Tool { .. });
                let severity = if is_tool {
                    Severity::Fault
                } else {
                    Severity::Note
                };
                return Some(ZoomOfNothing(Area(asked), "the whole screen").raise_as(severity));
            }
            Zoomed::Unknown => {
                return Some(
                    ZoomOfNothing(Area(asked), "no part of the page that can be found").raise(),
                );
            }
        };
        let corners = [[region.left, region.top], [region.right, region.bottom]];
        let corners = corners.map(|[x, y]| Point::new(x, y));
        let as_clicks = self.landings().and_then(|clicks| {
            let [from, to] = corners.map(|at| as_clicks_land(&clicks, frame, at));
            Some(Rect::new(from?.x, from?.y, to?.x, to?.y))
        });
        if as_clicks
            .into_iter()
            .chain([asked])
            .any(|it| is_same_region(&it, &shown))
        {
            return lost_detail.map(|times| ZoomBlurred(times).raise());
        }
        let ends = [[shown.left, shown.top], [shown.right, shown.bottom]];
        let ends = [0, 1].map(|end| Landing {
            intended: frame.on_page(corners[end]),
            landed: Point::new(ends[end][0], ends[end][1]),
        });
        let corner = frame.on_page(Point::new(0.0, 0.0));
        let miss = Miss::of(&ends, corner, 2.0 * frame.slack_pt(1.0))?;
        Some(ZoomElsewhere(Area(asked), Area(shown), miss).raise_as(severity_of(miss, clicker)))
    }
}

fn is_drag_without_press(one: &Attempt) -> bool {
    let is_drag = matches!(one.step.action, Action::Drag { .. });
    is_drag && one.landed().is_none() && one.moves().count() > 0
}

fn of_drag(drag: &Attempt) -> Option<Finding> {
    let how = if drag.was_swiped() {
        // A finger's drag pans the page, and the browser tells no more of it.
        return None;
    } else if is_drag_without_press(drag) {
        "the pointer moved, and the button never went down"
    } else if drag.let_go_early() {
        "the button came up where it went down"
    } else if drag.moved_unheld() {
        "the pointer moved with no button down"
    } else {
        let is_stuck = drag.landed().is_some() && drag.released().is_none();
        return is_stuck.then(|| DragNeverReleased.raise());
    };
    Some(DragNotHeld(how).raise())
}

fn of_double_click(double: &Attempt) -> Option<Finding> {
    let presses = double.presses().count();
    (presses > 0 && double.doubled().is_none()).then(|| NotDoubled(presses).raise())
}
