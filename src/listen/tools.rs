//! The tools that an agent offers, and how to call one for a screenshot or a click.

use optotype_base::json::items;
use serde_json::{Map, Value, json};

use crate::listen::answer::{Call, Purpose};

/// What tools call an argument that holds both axes.
const PAIR_NAMES: [&str; 4] = ["coordinate", "coordinates", "point", "position"];

/// A point as the agent expects it: axis by axis, and as a pair in its order.
pub struct WrittenPoint {
    pub x: Value,
    pub y: Value,
    pub pair: Value,
}

pub struct OfferedTool<'a> {
    /// `None` for the computer tool of the Responses API.
    name: Option<&'a str>,
    is_computer: bool,
    /// Null for a tool that is built into the API.
    schema: &'a Value,
}

impl<'a> OfferedTool<'a> {
    /// Reads a declaration in any of the APIs' formats.
    pub fn read(tool: &'a Value) -> Self {
        let about = tool.get("function").unwrap_or(tool);
        let kind = tool["type"].as_str().unwrap_or_default();
        Self {
            name: about["name"].as_str(),
            is_computer: kind.starts_with("computer") || about["name"] == "computer",
            schema: about.get("parameters").unwrap_or(&about["input_schema"]),
        }
    }

    /// `None` if this tool takes no screenshots.
    pub fn screenshot(&self) -> Option<Call> {
        let given = if self.is_computer && self.name.is_none() {
            json!({"type": "screenshot"})
        } else if self.is_computer {
            json!({"action": "screenshot"})
        } else if self.name_has(&["screenshot"]) {
            json!({})
        } else {
            return None;
        };
        Some(self.call(Purpose::Look, given))
    }

    /// `None` if this tool makes no plain click at a point.
    pub fn click(&self, at: &WrittenPoint) -> Option<Call> {
        let given = if self.is_computer && self.name.is_none() {
            json!({"type": "click", "button": "left", "x": at.x, "y": at.y})
        } else if self.is_computer && self.schema.is_null() {
            json!({"action": "left_click", "coordinate": at.pair})
        } else if !self.clicks_plainly() {
            return None;
        } else if self.takes("x") && self.takes("y") {
            json!({"x": at.x, "y": at.y})
        } else {
            let name = PAIR_NAMES.into_iter().find(|name| self.takes(name))?;
            json!({name: at.pair})
        };
        Some(self.call(Purpose::Click, given))
    }

    fn clicks_plainly(&self) -> bool {
        let clicks = self.is_computer || self.name_has(&["click", "tap"]);
        clicks && !self.name_has(&["double", "right"])
    }

    fn name_has(&self, words: &[&str]) -> bool {
        let name = self.name.unwrap_or_default().to_lowercase();
        words.iter().any(|word| name.contains(word))
    }

    fn takes(&self, argument: &str) -> bool {
        self.schema["properties"].get(argument).is_some()
    }

    fn call(&self, purpose: Purpose, given: Value) -> Call {
        let mut arguments = Map::new();
        for name in items(&self.schema["required"])
            .iter()
            .filter_map(Value::as_str)
        {
            let schema = &self.schema["properties"][name];
            arguments.insert(name.to_owned(), filler(schema, purpose));
        }
        if let Value::Object(given) = given {
            arguments.extend(given);
        }
        Call {
            purpose,
            name: self.name.map(str::to_owned),
            arguments: arguments.into(),
        }
    }
}

/// A value for a required argument: the choice that fits the purpose, its default, its first
/// choice, or anything of its type.
fn filler(schema: &Value, purpose: Purpose) -> Value {
    let wanted: &[&str] = match purpose {
        Purpose::Click => &["click", "left_click", "tap", "left"],
        Purpose::Look => &["screenshot"],
    };
    let choices = items(&schema["enum"]);
    let fitting = choices
        .iter()
        .find(|choice| wanted.iter().any(|word| *choice == word));
    if let Some(value) = fitting.or(schema.get("default")).or(choices.first()) {
        return value.clone();
    }
    match schema["type"].as_str() {
        Some("string") => json!("chart"),
        Some("boolean") => json!(false),
        _ => json!(1),
    }
}
