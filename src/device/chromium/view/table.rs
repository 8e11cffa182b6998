//! Lists the controls and text that are on the screen, in the accessibility tree's order.

use std::collections::BTreeMap;

use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Rect};
use serde_json::Value;

use super::node::Node;
use super::tree::Tree;
use crate::device::chromium::page::Page;
use crate::device::element::{Element, MOST_CHARACTERS, MOST_ELEMENTS};

/// The pieces of a line of text are joined, so that a bold word does not make three elements of it.
pub fn list(
    page: &mut Page,
    tree: &Tree,
    on_screen: &BTreeMap<u64, Rect<OnScreen>>,
) -> Result<Vec<Element>> {
    let mut elements: Vec<Element> = Vec::new();
    // The id of the last element's parent, if that element is text.
    let mut last_text_parent = None;
    let mut pending = Vec::from_iter(tree.root().map(|root| (Node::new(root, false), &[][..])));
    while elements.len() < MOST_ELEMENTS
        && let Some((node, earlier)) = pending.pop()
    {
        let children = tree.children(node.json).into_iter().rev();
        pending.extend(children.map(|(child, earlier)| (node.child(child), earlier)));

        let id = node.json["backendDOMNodeId"].as_u64();
        let Some(&bounds) = id.and_then(|id| on_screen.get(&id)) else {
            continue;
        };
        if !node.is_listed() {
            continue;
        }
        let text_parent = node.is_text().then(|| &node.json["parentId"]);
        if text_parent.is_some()
            && text_parent == last_text_parent
            && let Some(line) = elements.last_mut()
            && has_room(line, &node.name, bounds)
        {
            if follows_space(page, tree, &node, earlier)? {
                line.name.push(' ');
            }
            line.name.push_str(&node.name);
            line.bounds = line.bounds.union(&bounds);
        } else {
            elements.push(node.element(bounds));
        }
        last_text_parent = text_parent;
    }
    Ok(elements)
}

/// `earlier` has the ids of the siblings before `text`.
fn follows_space(page: &mut Page, tree: &Tree, text: &Node<'_>, earlier: &[Value]) -> Result<bool> {
    if text.written().starts_with(char::is_whitespace) {
        return Ok(true);
    }
    for sibling in earlier.iter().rev() {
        if let Some(last) = tree.last_character(page, sibling, &text.json["parentId"])? {
            return Ok(last.is_whitespace());
        }
    }
    Ok(false)
}

/// Whether text at `bounds` goes on from `line`, and fits in its row of the table.
pub fn has_room(line: &Element, text: &str, bounds: Rect<OnScreen>) -> bool {
    let fits = line.name.len() + text.len() <= MOST_CHARACTERS;
    let is_near = line.bounds.grown(8.0).intersection(&bounds).is_some();
    let is_level = bounds.top < line.bounds.bottom - 2.0;
    fits && is_near && is_level
}
