//! Clicks a chart's markers, and hears where the clicks land.

use std::time::Duration;

use optotype_base::error::Result;
use optotype_base::geom::{Delivered, OnScreen, Point};
use optotype_chart::screen::ScreenInternals;
use optotype_chart::target::Marker;

use super::analysis::Look;
use super::probes::Scene;
use crate::device::Device;
use crate::device::pages::Report;
use crate::stack::clicks::{Click, Landings, ToolUnits};

/// How long a page may take to report a click.
pub const LANDING: Duration = Duration::from_millis(1500);
/// How many clicks follow the two probes.
const AIMED_CLICKS: usize = 4;
/// A probe that lands nearer than this to the page's edge may have been moved there.
const EDGE_PT: f64 = 8.0;
/// Where to click, in shares of the page, if a crop leaves no marker.
const CORNERS: [[f64; 2]; 4] = [[0.12, 0.12], [0.88, 0.88], [0.88, 0.12], [0.12, 0.88]];

/// It stops at the first click that does not reach the page, since that one pressed something else.
pub fn click_markers(
    device: &mut dyn Device,
    look: &Look,
    window: Option<[f64; 2]>,
) -> Result<Vec<Click>> {
    let (Some(seen), Some(frame)) = (&look.seen, look.frame()) else {
        return Ok(Vec::new());
    };
    let scene = Scene {
        frame,
        click_space: device.abilities().click_space,
        window: window.filter(|_| device.abilities().is_desktop),
    };
    let mut clicks = vec![first_click(device, &scene)?];
    let Some(landed) = clicks[0].landed else {
        return Ok(clicks);
    };
    clicks.push(click(device, scene.second_probe(clicks[0].sent, landed))?);

    let mut unclicked = seen.markers.clone();
    for _ in 0..AIMED_CLICKS {
        let landings = Landings::of_tool(frame, &clicks);
        let all_landed = landings.all.len() == clicks.len();
        let (true, Some(to_page)) = (all_landed, landings.to_page()) else {
            break;
        };
        let converted = |at| to_page.inverse().apply(at);
        let Some(marker) = take_next(&mut unclicked, &landings) else {
            clicks.push(click(device, as_sent(converted(next_corner(&landings))))?);
            continue;
        };
        let intended = frame.on_page(marker.at);
        let would_leave = landings.expected(marker.at).is_none();
        let aim = if would_leave {
            converted(intended)
        } else {
            marker.at
        };
        clicks.push(Click {
            marker: Some(marker.label),
            converted: would_leave,
            intended: Some(intended),
            ..click(device, as_sent(aim))?
        });
    }
    Ok(clicks)
}

fn first_click(device: &mut dyn Device, scene: &Scene) -> Result<Click> {
    let mut probes = scene.first_probes();
    let usual = probes.pop().expect("there is always one");
    for probe in probes {
        let made = click(device, probe)?;
        // A system moves a click that is off the screen to its edge.
        let inside = scene.frame.page.bounds().grown(-EDGE_PT);
        if made.landed.is_some_and(|at| inside.contains(at)) {
            return Ok(made);
        }
    }
    click(device, usual)
}

/// A click that would leave the page is converted, and so lands on its marker.
fn take_next(markers: &mut Vec<Marker<Delivered>>, so_far: &Landings) -> Option<Marker<Delivered>> {
    let landing = |at| so_far.expected(at).unwrap_or(so_far.frame.on_page(at));
    let choices = markers.iter().map(|marker| landing(marker.at)).enumerate();
    Some(markers.remove(so_far.most_telling(choices)?))
}

fn next_corner(so_far: &Landings) -> Point<OnScreen> {
    let [width, height] = so_far.frame.page.points();
    let corners = CORNERS.map(|[x, y]| Point::new(x * width, y * height));
    let corner = so_far.most_telling(corners.into_iter().zip(corners));
    corner.expect("there are four")
}

fn as_sent(at: Point<Delivered>) -> Point<ToolUnits> {
    Point::new(at.x, at.y)
}

pub fn click(device: &mut dyn Device, at: Point<ToolUnits>) -> Result<Click> {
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
    let is_click = |report: &Report| matches!(report, Report::Click { .. });
    match device.pages().take_report(LANDING, is_click)? {
        Report::Click { at } => Some(at),
        _ => None,
    }
}
