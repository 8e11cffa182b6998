//! Reading JSON whose shape another program chose.

use serde_json::Value;

/// Empty unless the value is an array.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
