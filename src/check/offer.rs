//! What the course may ask of a device. On a real screen, an action that misses our page acts on
//! something else.

use optotype_base::geom::{Delivered, Point, Rect, Size};
use optotype_chart::screen::ScreenInternals;

use crate::device::{Abilities, Distance};
use crate::stack::actions::{Action, Course, Offer, ScrollUnit, Scrolls};
use crate::stack::clicks::Frame;

/// Two probes, and then four markers.
const OPENING_CLICKS: usize = 6;
/// A swipe that goes further than this many times its length may end beyond the page.
const LONGEST_SWIPE: f64 = 1.5;

/// All that it can do.
pub fn whole(device: &Abilities, asked_size: Option<Size>) -> Offer {
    let offered = device.offered;
    let scrolls = Scrolls {
        unit: match offered.distance {
            Distance::NotTaken => ScrollUnit::Unstated,
            Distance::Rough => ScrollUnit::RoughPixels,
            Distance::Exact => ScrollUnit::Pixels,
        },
        sideways: offered.scroll_across,
        at_a_point: offered.scroll_at_a_point && !device.is_phone(),
    };
    Offer {
        clicks: if device.clicks { OPENING_CLICKS } else { 0 },
        double_click: offered.double_click,
        moves: offered.moves,
        drag: offered.drag,
        scroll: offered.scroll_down.then_some(scrolls),
        zoom: offered.zoom,
        resize: offered.resize,
        turn: offered.turn,
        asked_size,
        click_space: device.click_space,
        is_desktop: device.is_desktop,
    }
}

/// As much of it as is known to land on our page now.
pub fn safe(whole: Offer, device: &Abilities, course: &Course, frame: &Frame) -> Offer {
    if !device.whole_screen {
        return whole;
    }
    if !device.clicks {
        // A phone swipes across the middle of its screen. A desktop's pointer may be anywhere.
        let middle = frame.on_page(Rect::of(frame.image).centre());
        let may_swipe = device.is_phone() && frame.page.bounds().contains(middle);
        return Offer {
            scroll: whole.scroll.filter(|_| may_swipe),
            ..whole
        };
    }
    let latest_pointed = course.attempts().iter().rfind(|one| {
        let is_scroll = matches!(one.step.action, Action::Scroll { .. });
        one.step.action.point().is_some() && !is_scroll && one.refusal.is_none()
    });
    let is_on_page = latest_pointed.is_some_and(|one| one.landed().is_some());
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

/// Each kind of action, as the report names it, and whether it is offered.
pub fn kinds(offer: &Offer) -> [(&'static str, bool); 8] {
    let change_of_size = if offer.turn && !offer.resize {
        "turn"
    } else {
        "resize"
    };
    [
        ("click", offer.clicks > 0),
        ("double click", offer.double_click),
        ("move", offer.moves),
        ("drag", offer.drag),
        ("scroll", offer.scroll.is_some()),
        (SIDEWAYS, offer.scroll.is_some_and(|it| it.sideways)),
        ("zoom", offer.zoom),
        (change_of_size, offer.resize || offer.turn),
    ]
}

const SIDEWAYS: &str = "scroll sideways";

pub fn kind_of(action: Action) -> &'static str {
    match action {
        Action::Scroll { way, .. } if way.axis() == 0 => SIDEWAYS,
        _ => action.name(),
    }
}
