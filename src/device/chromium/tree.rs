//! The element table: the accessibility tree's controls and text, with their places on the
//! screen.

use std::collections::HashMap;

use optotype_base::geom::{OnScreen, Rect};
use optotype_base::json::items;
use serde_json::Value;

use crate::device::element::{Element, MOST_CHARACTERS, MOST_ELEMENTS, tidied};

/// Roles that are listed even with no name. The text inside them is not listed again.
const CONTROLS: [&str; 17] = [
    "button",
    "link",
    "textbox",
    "searchbox",
    "checkbox",
    "radio",
    "switch",
    "combobox",
    "slider",
    "spinbutton",
    "tab",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "heading",
    "DisclosureTriangle",
];
const FLAGS: [&str; 6] = [
    "checked", "pressed", "selected", "expanded", "disabled", "focused",
];

/// `tree` is from `Accessibility.getFullAXTree`, and `snapshot` from `DOMSnapshot.captureSnapshot`.
pub fn on_screen(tree: &Value, snapshot: &Value, screen: Rect<OnScreen>) -> Vec<Element> {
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
        let in_control = node.in_control || node.is_control();
        for id in items(&node.json["childIds"]).iter().rev() {
            if let Some(child) = id.as_str().and_then(|id| by_id.get(id)) {
                pending.push(Node::new(child, in_control));
            }
        }
    }
    table.elements
}

/// One node of the accessibility tree.
struct Node<'a> {
    json: &'a Value,
    /// Empty if the tree ignores it.
    role: &'a str,
    name: String,
    in_control: bool,
}

impl<'a> Node<'a> {
    fn new(json: &'a Value, in_control: bool) -> Self {
        let role = if json["ignored"] == true {
            ""
        } else {
            json["role"]["value"].as_str().unwrap_or_default()
        };
        Self {
            json,
            role,
            name: text_of(&json["name"]),
            in_control,
        }
    }

    fn is_text(&self) -> bool {
        self.role == "StaticText"
    }

    fn is_editable(&self) -> bool {
        if self.in_control || self.role.is_empty() {
            return false;
        }
        let properties = items(&self.json["properties"]);
        properties
            .iter()
            .any(|property| property["name"] == "editable")
    }

    fn is_control(&self) -> bool {
        self.is_editable() || CONTROLS.contains(&self.role)
    }

    fn is_listed(&self) -> bool {
        match self.role {
            "StaticText" => !self.in_control && !self.name.is_empty(),
            "image" | "Canvas" | "Iframe" | "dialog" | "alertdialog" => !self.in_control,
            _ => self.is_control(),
        }
    }

    /// Its text with the spaces around it. Empty unless it is text.
    fn written(&self) -> &'a str {
        if self.is_text() {
            self.json["name"]["value"].as_str().unwrap_or_default()
        } else {
            ""
        }
    }

    fn state(&self) -> String {
        let mut words = Vec::new();
        let value = text_of(&self.json["value"]);
        if !value.is_empty() {
            words.push(format!("value={value:?}"));
        }
        for property in items(&self.json["properties"]) {
            let name = property["name"].as_str().unwrap_or_default();
            if !FLAGS.contains(&name) {
                continue;
            }
            match text_of(&property["value"]).as_str() {
                "false" if name == "checked" => words.push("unchecked".into()),
                "false" => {}
                "mixed" => words.push("mixed".into()),
                _ => words.push(name.into()),
            }
        }
        words.join(" ")
    }

    fn element(&self, bounds: Rect<OnScreen>) -> Element {
        let role = if self.is_text() { "text" } else { self.role };
        Element {
            role: role.to_lowercase(),
            name: self.name.clone(),
            state: self.state(),
            editable: self.is_editable(),
            bounds,
            ..Element::default()
        }
    }
}

/// Joins the pieces of a line of text, so that a bold word does not make three elements of it.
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

/// Whether text at `bounds` goes on from `line`, and fits in its row of the table.
fn has_room(line: &Element, text: &str, bounds: Rect<OnScreen>) -> bool {
    let fits = line.name.len() + text.len() <= MOST_CHARACTERS;
    let is_near = line.bounds.grown(8.0).intersection(&bounds).is_some();
    let is_level = bounds.top < line.bounds.bottom - 2.0;
    fits && is_near && is_level
}

/// The protocol wraps each name, value and property in an object that holds its `value`.
fn text_of(wrapped: &Value) -> String {
    match &wrapped["value"] {
        Value::Null => String::new(),
        Value::String(text) => tidied(text),
        other => tidied(&other.to_string()),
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
