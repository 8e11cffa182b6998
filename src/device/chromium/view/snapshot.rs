//! The layout, from the browser's snapshot of every node. It holds for any page, and its cost
//! follows the page's length.

use std::collections::BTreeMap;

use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Rect};
use optotype_base::json::items;
use serde_json::{Value, json};

use super::Layout;
use crate::device::chromium::page::Page;

/// A chart may have thousands on the screen, and none is listed unless it is given a role.
const SHAPES: [&str; 8] = [
    "circle", "ellipse", "g", "line", "path", "polygon", "polyline", "rect",
];

pub fn layout(page: &mut Page, screen: Rect<OnScreen>) -> Result<Layout> {
    let snapshot = page.call("DOMSnapshot.captureSnapshot", json!({"computedStyles": []}))?;
    let string = |index: &Value| snapshot["strings"][index.as_u64()? as usize].as_str();
    let document = &snapshot["documents"][0];
    let nodes = &document["nodes"];
    let is_mere_shape = |node: usize| {
        let mut attributes = items(&nodes["attributes"][node]).iter().step_by(2);
        string(&nodes["nodeName"][node]).is_some_and(|name| SHAPES.contains(&name))
            && !attributes.any(|name| string(name) == Some("role"))
    };

    let number = |value: &Value| value.as_f64().unwrap_or(0.0);
    let [across, down] = ["scrollOffsetX", "scrollOffsetY"].map(|key| number(&document[key]));
    let mut on_screen = BTreeMap::new();
    let laid_out = items(&document["layout"]["nodeIndex"]).iter();
    for (node, bounds) in laid_out.zip(items(&document["layout"]["bounds"])) {
        let Some(node) = node.as_u64().map(|node| node as usize) else {
            continue;
        };
        let Some(id) = nodes["backendNodeId"][node].as_u64() else {
            continue;
        };
        let (left, top) = (number(&bounds[0]) - across, number(&bounds[1]) - down);
        let right = left + number(&bounds[2]);
        let bottom = top + number(&bounds[3]);
        // A pseudo-element has several boxes, and the last is that of its content.
        match Rect::new(left, top, right, bottom).intersection(&screen) {
            Some(seen) if !is_mere_shape(node) => on_screen.insert(id, seen),
            _ => on_screen.remove(&id),
        };
    }
    Ok(Layout {
        url: string(&document["documentURL"]).unwrap_or_default().into(),
        on_screen,
    })
}
