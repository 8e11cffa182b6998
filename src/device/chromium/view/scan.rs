//! The layout of a long page, from a script that reports only what is near the screen. Its boxes
//! are those of a snapshot.

use std::collections::BTreeMap;

use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Rect};
use optotype_base::json::items;
use serde::Deserialize;
use serde_json::Value;

use super::Layout;
use crate::device::chromium::dom::{World, closed_root, once, reference_to};
use crate::device::chromium::page::Page;

const SCAN: &str = include_str!("scan.js");
/// Chromium lays out in whole numbers of these.
const UNITS_PER_POINT: f32 = 64.0;

#[derive(Deserialize)]
struct Found {
    url: String,
    /// For each node that is near: its left, top, width and height, unless the browser must say.
    boxes: Vec<Option<[f32; 4]>>,
}

/// `None` if the page has no more than `short_page` elements, is laid out lazily, or has what a
/// script cannot measure.
pub fn layout(
    page: &mut Page,
    screen: Rect<OnScreen>,
    short_page: usize,
) -> Result<Option<Layout>> {
    let frame = page.connection.tab.frame.clone();
    let Ok(world) = World::enter(page, &frame, "optotype-scan")? else {
        return Ok(None);
    };
    let (width, height) = (screen.width(), screen.height());
    let begin = format!(
        "{}; scan.begin({width}, {height}, {short_page})",
        once(SCAN)
    );
    let Ok(Some(Found { url, boxes })) = world.run(page, &begin)? else {
        return Ok(None);
    };
    if !sees_into_every_root(page, &world)? {
        return Ok(None);
    }
    let Ok(nodes) = world.nodes(page, "scan.near()")? else {
        return Ok(None);
    };

    let unmeasured = nodes.iter().zip(&boxes).filter(|(_, it)| it.is_none());
    let questions = unmeasured.map(|(node, _)| reference_to(node));
    let mut answers = page.ask_each("DOM.getContentQuads", questions)?.into_iter();
    let mut on_screen = BTreeMap::new();
    for (node, measured) in nodes.iter().zip(boxes) {
        let whole = match measured {
            Some([x, y, width, height]) => Some(in_layout_units([x, y, x + width, y + height])),
            None => answers.next().and_then(|it| around_quads(&it["quads"])),
        };
        let seen = whole.and_then(|whole| whole.intersection(&screen));
        on_screen.extend(node["backendNodeId"].as_u64().zip(seen));
    }
    Ok(Some(Layout { url, on_screen }))
}

fn sees_into_every_root(page: &mut Page, world: &World) -> Result<bool> {
    let suspects = world.nodes(page, "scan.suspects()")?;
    let are_clear = suspects.is_ok_and(|hosts| hosts.iter().all(|it| closed_root(it).is_none()));
    Ok(are_clear && world.run::<Value>(page, "scan.acquit()")?.is_ok())
}

fn around_quads(quads: &Value) -> Option<Rect<OnScreen>> {
    let boxes = items(quads).iter().filter_map(|quad| {
        let corners = <[f32; 8]>::deserialize(quad).ok()?;
        let [xs, ys] = [0, 1].map(|axis| corners.into_iter().skip(axis).step_by(2));
        let (left, right) = (xs.clone().reduce(f32::min)?, xs.reduce(f32::max)?);
        let (top, bottom) = (ys.clone().reduce(f32::min)?, ys.reduce(f32::max)?);
        (left < right && top < bottom).then(|| in_layout_units([left, top, right, bottom]))
    });
    boxes.reduce(|all, one| all.union(&one))
}

/// Rounded outwards.
fn in_layout_units([left, top, right, bottom]: [f32; 4]) -> Rect<OnScreen> {
    let down = |edge: f32| f64::from((edge * UNITS_PER_POINT).floor() / UNITS_PER_POINT);
    let up = |edge: f32| f64::from((edge * UNITS_PER_POINT).ceil() / UNITS_PER_POINT);
    Rect::new(down(left), down(top), up(right), up(bottom))
}
