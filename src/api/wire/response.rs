//! What every API's response is made of.

use serde_json::Value;

use crate::api::route::{Api, Framing};

pub const MODEL: &str = "optotype-scripted-pointer";

/// What a response says about the request that it answers.
#[derive(Clone, Copy)]
pub struct Exchange {
    pub api: Api,
    pub framing: Framing,
    /// Makes the ids distinct.
    pub number: u64,
    pub input_tokens: u64,
}

impl Exchange {
    /// The answer's id, in the APIs that let a later request go on from one.
    pub fn id_to_continue(self) -> Option<String> {
        match self.api {
            Api::Responses => Some(format!("resp_{}", self.number)),
            Api::Messages => Some(format!("msg_{}", self.number)),
            _ => None,
        }
    }
}

/// The same answer in both of an API's forms.
pub struct Response {
    pub whole: Value,
    pub events: Vec<Value>,
}

/// The object `base`, with the fields of `changes` laid over it.
pub fn with(base: &Value, changes: Value) -> Value {
    let mut fields = base.as_object().cloned().unwrap_or_default();
    if let Value::Object(changes) = changes {
        fields.extend(changes);
    }
    fields.into()
}

pub fn unix_time() -> i64 {
    jiff::Timestamp::now().as_second()
}
