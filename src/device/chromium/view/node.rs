//! One node of the accessibility tree, and the row that it makes.

use optotype_base::geom::{OnScreen, Rect};
use optotype_base::json::items;
use serde_json::Value;

use crate::device::element::{Element, tidied};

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

pub struct Node<'a> {
    pub json: &'a Value,
    /// Empty if the tree ignores it.
    role: &'a str,
    pub name: String,
    in_control: bool,
}

impl<'a> Node<'a> {
    pub fn new(json: &'a Value, in_control: bool) -> Self {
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

    pub fn is_text(&self) -> bool {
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

    pub fn child(&self, json: &'a Value) -> Self {
        Self::new(json, self.in_control || self.is_control())
    }

    pub fn is_listed(&self) -> bool {
        match self.role {
            "StaticText" => !self.in_control && !self.name.is_empty(),
            "image" | "Canvas" | "Iframe" | "dialog" | "alertdialog" => !self.in_control,
            _ => self.is_control(),
        }
    }

    /// Its text with the spaces around it. Empty unless it is text.
    pub fn written(&self) -> &'a str {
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

    pub fn element(&self, bounds: Rect<OnScreen>) -> Element {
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

/// The protocol wraps each name, value and property in an object that holds its `value`.
fn text_of(wrapped: &Value) -> String {
    match &wrapped["value"] {
        Value::Null => String::new(),
        Value::String(text) => tidied(text),
        other => tidied(&other.to_string()),
    }
}
