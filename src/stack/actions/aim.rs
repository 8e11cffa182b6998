//! Aims the actions that follow the opening clicks, by what those showed.

use optotype_base::geom::{Delivered, MapsRects, OnScreen, Point, Rect};
use optotype_chart::screen::ScreenInternals;

use crate::stack::clicks::{Frame, Landings};

/// An action is expected no nearer to the page's edge than this share of its short side.
const MARGIN: f64 = 0.08;

pub fn whole(at: Point<Delivered>) -> Point<Delivered> {
    Point::new(at.x.round(), at.y.round())
}

/// The point at these shares of as much of the page as the screenshot shows.
pub fn in_view(frame: &Frame, [across, down]: [f64; 2]) -> Point<OnScreen> {
    let page = frame.page.bounds();
    let pictured = frame.to_image.inverse().apply_rect(&Rect::of(frame.image));
    let part = page.intersection(&pictured).unwrap_or(page);
    Point::new(
        part.left + across * part.width(),
        part.top + down * part.height(),
    )
}

/// Where a point of this screenshot lands, if the tool errs as it did with the opening clicks.
pub fn as_clicks_land(
    clicks: &Landings,
    frame: &Frame,
    sent: Point<Delivered>,
) -> Option<Point<OnScreen>> {
    let then = clicks.frame.to_image.apply(frame.on_page(sent));
    Some(clicks.to_page()?.apply(then))
}

/// The screenshot's own point for these shares, converted if that would leave the page.
pub fn aimed(clicks: Option<&Landings>, frame: &Frame, shares: [f64; 2]) -> Point<Delivered> {
    let wanted = in_view(frame, shares);
    let plain = frame.to_image.apply(wanted);
    let [width, height] = frame.page.points();
    let inside = frame.page.bounds().grown(-MARGIN * width.min(height));
    let converted = clicks.and_then(|clicks| {
        as_clicks_land(clicks, frame, plain).filter(|&at| !inside.contains(at))?;
        let then = clicks.to_page()?.inverse().apply(wanted);
        Some(frame.to_image.apply(clicks.frame.on_page(then)))
    });
    whole(converted.unwrap_or(plain))
}
