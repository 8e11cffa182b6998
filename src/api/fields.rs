//! Fields that several of the APIs write alike.

use serde_json::{Value, json};

use crate::model::reply::{Said, ToolCall};

pub fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// Sets a field only if there is a value, since APIs differ on what null means.
pub fn set_if(object: &mut Value, field: &str, value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        object[field] = value.into();
    }
}

/// OpenAI's APIs write a call's arguments as text. What is not JSON stays text.
pub fn arguments_in(written: &Value) -> Value {
    match written.as_str() {
        Some("") => json!({}),
        Some(text) => serde_json::from_str(text).unwrap_or_else(|_| written.clone()),
        None => written.clone(),
    }
}

pub fn arguments_text(call: &ToolCall) -> String {
    text_of(&call.arguments).unwrap_or_else(|| call.arguments.to_string())
}

/// A reply that is being put together from the pieces of a stream.
#[derive(Default)]
pub struct Gathered {
    text: String,
    /// Each with its index in the stream, and as much of its arguments' text as has come.
    calls: Vec<(Value, ToolCall, String)>,
}

impl Gathered {
    pub fn add_text(&mut self, piece: &Value) {
        self.text += piece.as_str().unwrap_or_default();
    }

    pub fn begin_call(&mut self, index: &Value, call: ToolCall) {
        self.calls.push((index.clone(), call, String::new()));
    }

    pub fn add_arguments(&mut self, index: &Value, piece: &Value) {
        // Some servers give every call the same index, so it means the latest.
        if let Some((.., text)) = self.calls.iter_mut().rfind(|(at, ..)| at == index) {
            *text += piece.as_str().unwrap_or_default();
        }
    }

    pub fn said(self) -> Said {
        let completed = |(_, mut call, text): (Value, ToolCall, String)| {
            if !text.is_empty() {
                call.arguments = arguments_in(&text.into());
            }
            call
        };
        Said {
            text: self.text,
            calls: self.calls.into_iter().map(completed).collect(),
        }
    }
}

/// What OpenRouter says that a call cost. With the user's own key at the provider, `cost` is only
/// OpenRouter's fee, and without the provider's part the total is not known.
pub fn billed_usd(usage: &Value) -> Option<f64> {
    let cost = usage["cost"].as_f64()?;
    if usage["is_byok"] != true {
        return Some(cost);
    }
    Some(cost + usage["cost_details"]["upstream_inference_cost"].as_f64()?)
}
