//! On a real screen, an action that misses our page acts on something else.

use optotype_base::geom::{Delivered, Point, Rect};
use optotype_chart::observer::findings::{Covered, PartlyBlank};
use optotype_chart::screen::ScreenInternals;

use super::analysis::Examination;
use crate::stack::actions::{Action, Course, Offer};
use crate::stack::clicks::Frame;

/// A swipe that goes further than this many times its length may end beyond the page.
const LONGEST_SWIPE: f64 = 1.2;

/// As much of what the device offers as is known to land on our page now.
pub fn safe_offer(examined: &Examination, frame: &Frame) -> Offer {
    let (whole, device, course) = (examined.offer, examined.abilities, &examined.course);
    if !device.whole_screen {
        return whole;
    }
    if !device.clicks {
        // A phone swipes across the middle of its screen. A desktop's pointer may be anywhere.
        let middle = frame.on_page(Rect::of(frame.image).centre());
        let may_swipe = device.is_phone() && frame.page.bounds().contains(middle);
        return Offer {
            scroll: whole.scroll.filter(|_| may_swipe && !is_covered(examined)),
            ..whole
        };
    }
    let latest_pointed = course.attempts().iter().rfind(|one| {
        let is_scroll = matches!(one.step.action, Action::Scroll { .. });
        one.step.action.point().is_some() && !is_scroll && one.refusal.is_none()
    });
    let is_on_page =
        latest_pointed.is_some_and(|one| one.landed().is_some()) && !is_covered(examined);
    let clicks = course.landings();
    let clicks = clicks.filter(|clicks| is_on_page && clicks.all.len() > 1 && !clicks.scatter());
    let Some(to_page) = clicks.and_then(|clicks| clicks.to_page()) else {
        return Offer {
            scroll: None,
            drag: false,
            double_click: false,
            turn: false,
            ..whole
        };
    };
    // The course scrolls by the image's pixels, or by points if those are fewer.
    let reach = |axis: usize| to_page.gains()[axis] * frame.to_image.gains()[axis].min(1.0);
    let overshoots = device.is_phone() && reach(0).max(reach(1)) > LONGEST_SWIPE;
    Offer {
        scroll: whole.scroll.filter(|_| !overshoots),
        ..whole
    }
}

/// Where a finger has the most room: the point that lands in the middle of the page.
pub fn middle_of_page(course: &Course, frame: &Frame) -> Point<Delivered> {
    let from_page = course
        .landings()
        .and_then(|it| Some(it.to_page()?.inverse()));
    from_page
        .unwrap_or(frame.to_image)
        .apply(frame.page.bounds().centre())
}

fn is_covered(examined: &Examination) -> bool {
    let mut looks = examined.looks.iter().chain(&examined.later_looks).rev();
    let latest = looks.find_map(|look| look.seen.as_ref());
    let mut findings = latest.iter().flat_map(|seen| &seen.findings);
    findings.any(|finding| matches!(finding.code, Covered::CODE | PartlyBlank::CODE))
}
