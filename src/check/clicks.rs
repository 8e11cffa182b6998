//! Clicks a chart's markers, and hears where the clicks land.

use std::time::Duration;

use optotype_base::error::Result;
use optotype_base::geom::{Delivered, OnScreen, Point};
use optotype_chart::target::Marker;

use super::analysis::Look;
use super::probes::Scene;
use crate::device::Device;
use crate::device::pages::Report;
use crate::stack::clicks::{Click, ToolUnits, fit};

/// How long a page may take to report a click.
pub const LANDING: Duration = Duration::from_millis(1500);
/// The markers nearest to these shares of the page are clicked.
const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]];
/// No click is aimed nearer to the page's edge than this share of its side, and this many points.
const MARGIN: (f64, f64) = (0.025, 8.0);
/// The same share for a click at no marker.
const WIDE_MARGIN: f64 = 0.12;

/// It stops at the first click that does not reach the page, since that one pressed something else.
pub fn click_markers(
    device: &mut dyn Device,
    look: &Look,
    window: Option<[f64; 2]>,
) -> Result<Vec<Click>> {
    let (Some(seen), Some((page, to_image))) = (&look.seen, look.geometry()) else {
        return Ok(Vec::new());
    };
    let scene = Scene {
        page,
        image: seen.image.size,
        to_image,
        click_space: device.abilities().click_space,
        window: window.filter(|_| device.abilities().is_desktop),
    };
    let mut clicks = vec![first_click(device, &scene)?];
    let Some(landed) = clicks[0].landed else {
        return Ok(clicks);
    };
    clicks.push(click(device, scene.second_probe(clicks[0].sent, landed))?);

    let mut unclicked = seen.markers.clone();
    for corner in CORNERS {
        let all_landed = clicks.iter().all(|click| click.landed.is_some());
        if !all_landed || fit(&clicks).is_none() {
            break;
        }
        let marker = take_nearest(&mut unclicked, &scene, corner);
        clicks.push(click_towards(device, &scene, &clicks, corner, marker)?);
    }
    Ok(clicks)
}

fn first_click(device: &mut dyn Device, scene: &Scene) -> Result<Click> {
    let mut probes = scene.first_probes();
    let usual = probes.pop().expect("there is always one");
    for probe in probes {
        let made = click(device, probe)?;
        // A system moves a click that is off the screen to its edge.
        let inside = scene.page.bounds().grown(-MARGIN.1);
        if made.landed.is_some_and(|at| inside.contains(at)) {
            return Ok(made);
        }
    }
    click(device, usual)
}

fn take_nearest(
    markers: &mut Vec<Marker<Delivered>>,
    scene: &Scene,
    [x, y]: [f64; 2],
) -> Option<Marker<Delivered>> {
    let [width, height] = scene.page.points();
    let corner = scene.to_image.apply(Point::new(x * width, y * height));
    markers.sort_by(|a, b| b.at.distance(corner).total_cmp(&a.at.distance(corner)));
    markers.pop()
}

/// Clicks the marker where the image shows it, if that would stay on the page. A crop may show none.
fn click_towards(
    device: &mut dyn Device,
    scene: &Scene,
    so_far: &[Click],
    [x, y]: [f64; 2],
    marker: Option<Marker<Delivered>>,
) -> Result<Click> {
    let to_page = fit(so_far).expect("the probes gave one");
    let [width, height] = scene.page.points();
    let within = |at: Point<OnScreen>, share: f64| {
        let held = |place: f64, side: f64| {
            let margin = (share * side).max(MARGIN.1);
            place.clamp(margin, side - margin)
        };
        Point::new(held(at.x, width), held(at.y, height))
    };
    let Some(marker) = marker else {
        let aim = within(Point::new(x * width, y * height), WIDE_MARGIN);
        return click(device, to_page.inverse().apply(aim));
    };

    let intended = scene.to_image.inverse().apply(marker.at);
    let as_seen = Point::new(marker.at.x, marker.at.y);
    let expected = to_page.apply(as_seen);
    let converted = within(expected, MARGIN.0) != expected;
    let aim = if converted {
        to_page.inverse().apply(intended)
    } else {
        as_seen
    };
    let made = click(device, aim)?;
    Ok(Click {
        marker: Some(marker.label),
        converted,
        intended: Some(intended),
        ..made
    })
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
