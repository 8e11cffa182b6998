//! Clicks a chart's markers, and hears where the clicks land.

use std::time::Duration;

use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Point};

use crate::analysis::check::Look;
use crate::analysis::clicks::{Click, ToolUnits, fit};
use crate::device::Device;
use crate::device::pages::Report;

/// How long a page may take to report a click.
pub const LANDING: Duration = Duration::from_millis(1500);
/// Shares of the screen that are on the page whichever units the tool turns out to take.
pub const PROBES: [[f64; 2]; 2] = [[0.35, 0.4], [0.65, 0.7]];
/// The markers nearest to these shares of the page are clicked.
const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]];
const PAGE_MARGIN_PT: f64 = 8.0;

/// Probes first, so that no click is ever sent outside the page: on a phone it would press something.
pub fn click_markers(device: &mut dyn Device, look: &Look) -> Result<Vec<Click>> {
    let (Some(seen), Some((page, to_image))) = (&look.seen, look.geometry()) else {
        return Ok(Vec::new());
    };
    let smaller = [0, 1].map(|axis| page.points()[axis].min(seen.image.size.sides()[axis]));
    let [width, height] = device.abilities().click_space.unwrap_or(smaller);
    let mut clicks = Vec::new();
    for [x, y] in PROBES {
        clicks.push(click(device, Point::new(x * width, y * height))?);
    }
    let Some(to_page) = fit(&clicks) else {
        return Ok(clicks);
    };

    let inside = page.bounds().grown(-PAGE_MARGIN_PT);
    let mut unclicked = seen.markers.clone();
    for [x, y] in CORNERS {
        let corner = to_image.apply(Point::new(x * inside.right, y * inside.bottom));
        unclicked.sort_by(|a, b| b.at.distance(corner).total_cmp(&a.at.distance(corner)));
        let Some(nearest) = unclicked.pop() else {
            break;
        };

        let intended = to_image.inverse().apply(nearest.at);
        let as_seen = Point::new(nearest.at.x, nearest.at.y);
        let converted = !inside.contains(to_page.apply(as_seen));
        let aim = if converted {
            to_page.inverse().apply(intended)
        } else {
            as_seen
        };
        clicks.push(Click {
            marker: Some(nearest.label),
            converted,
            intended: Some(intended),
            ..click(device, aim)?
        });
    }
    Ok(clicks)
}

fn click(device: &mut dyn Device, at: Point<ToolUnits>) -> Result<Click> {
    // Reports of anything earlier must not pass for this click's.
    while device.pages().next_report(Duration::ZERO).is_some() {}

    let sent = Point::new(at.x.round(), at.y.round());
    let units = device.abilities().units_per_point;
    let refusal = device
        .click(Point::new(sent.x / units, sent.y / units))?
        .err()
        .map(|refusal| refusal.to_string());
    Ok(Click {
        marker: None,
        converted: false,
        sent,
        intended: None,
        landed: landing(device),
        refusal,
    })
}

fn landing(device: &dyn Device) -> Option<Point<OnScreen>> {
    loop {
        if let Report::Click { at } = device.pages().next_report(LANDING)? {
            return Some(at);
        }
    }
}
