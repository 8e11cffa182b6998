//! The element table the slow way, from the whole accessibility tree and the whole layout.

use std::collections::HashMap;

use optotype_base::geom::{OnScreen, Rect};
use optotype_base::json::items;
use serde_json::{Value, json};

use crate::device::chromium::page::Page;
use crate::device::chromium::view::node::Node;
use crate::device::chromium::view::table::has_room;
use crate::device::element::{Element, MOST_ELEMENTS};

pub fn elements(page: &mut Page, screen: Rect<OnScreen>) -> Vec<Element> {
    let tree = page.call("Accessibility.getFullAXTree", json!({}));
    let snapshot = page.call("DOMSnapshot.captureSnapshot", json!({"computedStyles": []}));
    on_screen(&tree.unwrap(), &snapshot.unwrap(), screen)
}

fn on_screen(tree: &Value, snapshot: &Value, screen: Rect<OnScreen>) -> Vec<Element> {
    let boxes = boxes(&snapshot["documents"][0]);
    let by_id: HashMap<&str, &Value> = items(&tree["nodes"])
        .iter()
        .filter_map(|node| Some((node["nodeId"].as_str()?, node)))
        .collect();
    let mut table = Table::default();
    let mut pending = vec![Node::new(&tree["nodes"][0], false)];
    while table.elements.len() < MOST_ELEMENTS
        && let Some(node) = pending.pop()
    {
        if node.is_listed()
            && let Some(id) = node.json["backendDOMNodeId"].as_u64()
            && let Some(whole) = boxes.get(&id)
            && let Some(bounds) = whole.intersection(&screen)
        {
            table.add(&node, bounds);
        }
        table.pass(&node);
        for id in items(&node.json["childIds"]).iter().rev() {
            if let Some(child) = id.as_str().and_then(|id| by_id.get(id)) {
                pending.push(node.child(child));
            }
        }
    }
    table.elements
}

#[derive(Default)]
struct Table<'a> {
    elements: Vec<Element>,
    /// The id of the last element's parent, if that element is text.
    text_parent: Option<&'a Value>,
    /// Whether the last text in the document, listed or not, ended with a space.
    after_space: bool,
}

impl<'a> Table<'a> {
    fn add(&mut self, node: &Node<'a>, bounds: Rect<OnScreen>) {
        let text_parent = node.is_text().then(|| &node.json["parentId"]);
        if text_parent.is_some()
            && text_parent == self.text_parent
            && let Some(line) = self.elements.last_mut()
            && has_room(line, &node.name, bounds)
        {
            if self.after_space || node.written().starts_with(char::is_whitespace) {
                line.name.push(' ');
            }
            line.name.push_str(&node.name);
            line.bounds = line.bounds.union(&bounds);
        } else {
            self.elements.push(node.element(bounds));
        }
        self.text_parent = text_parent;
    }

    fn pass(&mut self, node: &Node<'a>) {
        if let Some(last) = node.written().chars().next_back() {
            self.after_space = last.is_whitespace();
        }
    }
}

/// Where each node that is laid out lies, by its id in the DOM.
fn boxes(document: &Value) -> HashMap<u64, Rect<OnScreen>> {
    let number = |value: &Value| value.as_f64().unwrap_or(0.0);
    let ids = &document["nodes"]["backendNodeId"];
    let layout = &document["layout"];
    let mut boxes = HashMap::new();
    for (index, bounds) in items(&layout["nodeIndex"])
        .iter()
        .zip(items(&layout["bounds"]))
    {
        let Some(id) = index
            .as_u64()
            .and_then(|index| ids[index as usize].as_u64())
        else {
            continue;
        };
        let left = number(&bounds[0]) - number(&document["scrollOffsetX"]);
        let top = number(&bounds[1]) - number(&document["scrollOffsetY"]);
        let right = left + number(&bounds[2]);
        let bottom = top + number(&bounds[3]);
        boxes.insert(id, Rect::new(left, top, right, bottom));
    }
    boxes
}
