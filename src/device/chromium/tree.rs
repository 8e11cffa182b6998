//! The element table: the accessibility tree's controls and text, with their places on the screen.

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

fn tidy(value: &Value) -> String {
    let text = value.as_str().map_or_else(
        || {
            if value.is_null() {
                String::new()
            } else {
                value.to_string()
            }
        },
        str::to_owned,
    );
    tidied(&text)
}

/// `tree` is from `Accessibility.getFullAXTree`, and `snapshot` from `DOMSnapshot.captureSnapshot`.
pub fn on_screen(tree: &Value, snapshot: &Value, screen: Rect<OnScreen>) -> Vec<Element> {
    let boxes = boxes(&snapshot["documents"][0]);
    let nodes: HashMap<&str, &Value> = items(&tree["nodes"])
        .iter()
        .filter_map(|node| Some((node["nodeId"].as_str()?, node)))
        .collect();
    let (mut elements, mut last_parent, mut last_ended_apart) =
        (Vec::<Element>::new(), None, false);
    let mut pending = vec![(&tree["nodes"][0], false)];
    while let Some((node, in_control)) = pending.pop() {
        let role = if node["ignored"] == true {
            ""
        } else {
            node["role"]["value"].as_str().unwrap_or_default()
        };
        let editable = !in_control
            && !role.is_empty()
            && items(&node["properties"])
                .iter()
                .any(|property| property["name"] == "editable");
        let (name, is_control) = (
            tidy(&node["name"]["value"]),
            editable || CONTROLS.contains(&role),
        );
        let written = node["name"]["value"]
            .as_str()
            .filter(|_| role == "StaticText")
            .unwrap_or_default();
        let listed = match role {
            "StaticText" => !in_control && !name.is_empty(),
            "image" | "Canvas" | "Iframe" | "dialog" | "alertdialog" => !in_control,
            _ => is_control,
        };
        let bounds = node["backendDOMNodeId"]
            .as_u64()
            .and_then(|id| boxes.get(&id)?.intersection(&screen));
        if let Some(bounds) = bounds.filter(|_| listed && elements.len() < MOST_ELEMENTS) {
            let parent = (role == "StaticText").then(|| &node["parentId"]);
            match elements
                .last_mut()
                .filter(|_| parent.is_some() && parent == last_parent)
            {
                // A bold word does not make a sentence into three elements.
                Some(run)
                    if run.name.len() + name.len() <= MOST_CHARACTERS
                        && run.bounds.grown(8.0).intersection(&bounds).is_some()
                        && bounds.top < run.bounds.bottom - 2.0 =>
                {
                    let joint = if last_ended_apart || written.starts_with(char::is_whitespace) {
                        " "
                    } else {
                        ""
                    };
                    run.name = format!("{}{joint}{name}", run.name);
                    run.bounds = run.bounds.union(&bounds);
                }
                _ => {
                    let role = if parent.is_some() {
                        "text".into()
                    } else {
                        role.to_lowercase()
                    };
                    elements.push(Element {
                        role,
                        name,
                        state: state(node),
                        editable,
                        bounds,
                        ..Element::default()
                    });
                }
            }
            last_parent = parent;
        }
        last_ended_apart = if written.is_empty() {
            last_ended_apart
        } else {
            written.ends_with(char::is_whitespace)
        };
        let children = items(&node["childIds"])
            .iter()
            .rev()
            .filter_map(|id| nodes.get(id.as_str()?));
        pending.extend(children.map(|&child| (child, in_control || is_control)));
    }
    elements
}

fn boxes(document: &Value) -> HashMap<u64, Rect<OnScreen>> {
    let number = |value: &Value| value.as_f64().unwrap_or(0.0);
    let layout = items(&document["layout"]["nodeIndex"])
        .iter()
        .zip(items(&document["layout"]["bounds"]));
    let place = |(index, bounds): (&Value, &Value)| {
        let id = document["nodes"]["backendNodeId"][index.as_u64()? as usize].as_u64()?;
        let (left, top) = (
            number(&bounds[0]) - number(&document["scrollOffsetX"]),
            number(&bounds[1]) - number(&document["scrollOffsetY"]),
        );
        Some((
            id,
            Rect::new(
                left,
                top,
                left + number(&bounds[2]),
                top + number(&bounds[3]),
            ),
        ))
    };
    layout.filter_map(place).collect()
}

fn state(node: &Value) -> String {
    let value = Some(tidy(&node["value"]["value"]))
        .filter(|value| !value.is_empty())
        .map(|value| format!("value={value:?}"));
    let flags = items(&node["properties"]).iter().filter_map(|property| {
        let name = property["name"]
            .as_str()
            .filter(|name| FLAGS.contains(name))?;
        match tidy(&property["value"]["value"]).as_str() {
            "false" => (name == "checked").then(|| "unchecked".to_owned()),
            "mixed" => Some("mixed".to_owned()),
            _ => Some(name.to_owned()),
        }
    });
    value.into_iter().chain(flags).collect::<Vec<_>>().join(" ")
}
