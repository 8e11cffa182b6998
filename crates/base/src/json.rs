//! Reading JSON whose shape another program chose.

use serde_json::{Map, Value};

/// Empty unless the value is an array.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// An object's fields, after a `format` key that gives their version.
pub fn with_format(version: u32, object: &Value) -> Map<String, Value> {
    let mut fields = Map::from_iter([("format".to_owned(), version.into())]);
    fields.extend(object.as_object().cloned().unwrap_or_default());
    fields
}
