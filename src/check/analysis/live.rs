//! What is wrong with the screenshots of a page that changed without loading.

use optotype_base::finding;
use optotype_base::finding::Finding;
use optotype_base::geom::Point;

use super::examination::{Examination, Look, LookKind, Scroll, clicked};

finding! {
    StaleAfterClick(expected: u64, seen: u64) = "stale_frame", Fault at Capture;
    message(
        "The frame is fresh after a load, and stale after a click: \
         expected chart {expected}, got {seen}."
    );
    fix("Capture a new frame after each action, once the page has had time to be drawn.");

    /// The screenshot did not follow a scroll, or the page did not move. The first comes of a clip
    /// that starts at the document's corner: capture the viewport with no clip. For the second,
    /// check the sign and the units of the distance, and that the pointer is over the page.
    ScrollNotShown(scrolled_pt: f64) = "scroll_ignored", Fault at Capture;
    message(
        "The page scrolled by {scrolled_pt:.0} pt, and the screenshot did not follow, \
         as when a clip starts at the document's corner."
    );
    fix("Capture the viewport with no clip, or add the scroll position to the clip's origin.");

    NeverScrolled = "scroll_ignored", Fault at Click;
    message("The tool was told to scroll down, and reported no error, and the page did not move.");
    fix("Check the sign and the units of its distance, and that the pointer is over the page.");
}

pub fn findings(examined: &Examination) -> Vec<Finding> {
    let later = |kind| examined.later_looks.iter().find(|look| look.kind == kind);
    let stale = later(LookKind::AfterClick).and_then(stale_after_click);
    // A tool whose frames come late would show the page from before the scroll too.
    let lags = stale.is_some() || examined.looks.iter().any(is_stale);
    let ignored = match (examined.scroll, later(LookKind::AfterScroll)) {
        (Some(Scroll::Stayed), _) => Some(NeverScrolled.raise()),
        (Some(Scroll::By(points)), Some(look)) if !(lags && is_stale(look)) => {
            clicked(&examined.looks).and_then(|before| scroll_not_shown(before, look, points))
        }
        _ => None,
    };
    stale.into_iter().chain(ignored).collect()
}

fn seed_seen(look: &Look) -> Option<u64> {
    Some(look.seen.as_ref()?.chart.as_ref()?.seed)
}

fn is_stale(look: &Look) -> bool {
    seed_seen(look).is_some_and(|seed| seed != look.seed)
}

fn stale_after_click(look: &Look) -> Option<Finding> {
    let seed = seed_seen(look).filter(|&seed| seed != look.seed)?;
    Some(StaleAfterClick(look.seed, seed).raise())
}

/// The page puts its new chart where it has come to rest, so that must be where the others were.
fn scroll_not_shown(before: &Look, after: &Look, scrolled_pt: f64) -> Option<Finding> {
    after.seen.as_ref()?;
    let was = before.frame()?;
    let is_in_place = after.frame().is_some_and(|is| {
        let corner = Point::new(0.0, 0.0);
        let moved_pt = was.on_page(is.to_image.apply(corner)).y;
        // A phone's own bars slide away as it scrolls, which moves the page the other way.
        moved_pt < scrolled_pt / 2.0
    });
    (!is_in_place || is_stale(after)).then(|| ScrollNotShown(scrolled_pt).raise())
}
