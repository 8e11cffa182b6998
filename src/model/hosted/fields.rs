//! Optional fields of the APIs' JSON.

use serde_json::Value;

pub fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// Sets a field only if there is a value, since APIs differ on what null means.
pub fn set_if(object: &mut Value, field: &str, value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        object[field] = value.into();
    }
}
