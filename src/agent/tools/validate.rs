//! Turns a call into an action, or says what is wrong with it.

use serde_json::{Map, Value};

use super::action::Action;
use super::offer::usage;
use super::offered::{Offer, ValueKind, parameters};
use crate::editions::ToolWording;
use crate::model::reply::ToolCall;

/// The error is told to the model, so it says how to put the call right.
pub fn action_of_call(
    call: &ToolCall,
    offer: &Offer,
    words: &ToolWording,
) -> Result<Action, String> {
    let tool = match call.name.parse() {
        Ok(tool) if offer.tools.contains(&tool) => tool,
        _ => return Err(words.unknown.fill(&[("tool", &call.name)])),
    };
    let misuse = |cause: &str| {
        let usage = usage(tool, offer, words);
        words.misuse.fill(&[("cause", cause), ("usage", &usage)])
    };
    let Some(given) = call.arguments.as_object() else {
        return Err(misuse(words.malformed_arguments));
    };
    let mut fields = Map::new();
    fields.insert("tool".into(), tool.word().into());
    for parameter in parameters(tool, offer) {
        if let Some(value) = given.get(parameter.name)
            && !value.is_null()
        {
            fields.insert(parameter.name.into(), coerced(value, parameter.kind));
        }
    }
    serde_json::from_value(fields.into()).map_err(|cause| misuse(&cause.to_string()))
}

/// Models quote numbers, leave digits unquoted, and write 3 as 3.0.
fn coerced(given: &Value, kind: ValueKind) -> Value {
    let value = match (given, kind) {
        (Value::String(text), ValueKind::Integer | ValueKind::Number | ValueKind::Flag) => {
            let as_json = text.to_lowercase().replace("none", "null");
            serde_json::from_str(&as_json).unwrap_or_else(|_| given.clone())
        }
        (Value::Number(number), ValueKind::Text) => number.to_string().into(),
        _ => given.clone(),
    };
    match value.as_f64() {
        Some(number) if kind == ValueKind::Integer && number >= 0.0 && number.fract() == 0.0 => {
            (number as u64).into()
        }
        _ => value,
    }
}
