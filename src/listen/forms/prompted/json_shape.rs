//! JSON of a shape that the prompt shows.

use optotype_base::pattern;
use serde_json::{Value, json};

use super::form::{TextForm, wrapped};
use super::shapes::schemas_in;
use crate::listen::forms::goal::Goal;
use crate::listen::forms::names::spaced;
use crate::listen::forms::search::Search;

/// A prompt with more than these holds data, and its own shapes come first.
const MOST_SHAPES: usize = 100;

pub const FORM: TextForm = TextForm { say };

fn say(prompt: &str, goal: &Goal) -> Option<String> {
    let mut shapes = schemas_in(prompt);
    shapes.truncate(MOST_SHAPES);
    let wholes = shapes.iter().map(|shape| with_actions(shape, &shapes));
    let answers = wholes.filter_map(|whole| Search::new(&whole, goal).as_action(None));
    // An action may be shown alone and in the reply that holds it.
    let answer = answers.rev().max_by_key(depth)?;
    Some(wrapped(prompt, &["json"], &answer.to_string()))
}

/// A reply's field for its actions also takes those that are shown apart from it.
fn with_actions(shape: &Value, all: &[Value]) -> Value {
    let mut whole = shape.clone();
    let fields = whole.get_mut("properties").and_then(Value::as_object_mut);
    for (name, field) in fields.into_iter().flatten() {
        if !pattern!(r"^(next )?(action|step|command|operation)s?$").is_match(&spaced(name)) {
            continue;
        }
        let place = match field["type"].as_str() {
            Some("array") => &mut field["items"],
            Some("object") => field,
            _ => continue,
        };
        let own = place.take();
        let holds_actions = |other: &Value| {
            let kind = &other["properties"][name]["type"];
            kind == "array" || kind == "object"
        };
        let others = all.iter().filter(|other| !holds_actions(other));
        *place = json!({"anyOf": Vec::from_iter([&own].into_iter().chain(others))});
    }
    whole
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
