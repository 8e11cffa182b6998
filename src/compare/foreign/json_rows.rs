//! Reads the rows of JSON Lines, or of a JSON array.

use std::borrow::Cow;

use compact_str::ToCompactString;
use optotype_base::error::{Result, reject};
use optotype_base::pattern;
use serde_json::{Deserializer, Value};

use super::row::{Place, Row, Visit, normalised};
use crate::compare::scoresheet::Name;

pub fn is_json(text: &str) -> bool {
    pattern!(r"^\s*(\{|\[\s*\{)").is_match(text)
}

pub fn read(text: &str, visit: &mut Visit<'_>) -> Result<()> {
    let text = standard_json(text);
    let mut rows = 0;
    for value in Deserializer::from_str(&text).into_iter::<Value>() {
        let objects = match value {
            Ok(Value::Array(objects)) => objects,
            Ok(object) => vec![object],
            Err(cause) => reject!("not valid JSON ({cause}); correct or remove that row"),
        };
        for object in objects {
            rows += 1;
            let fields = fields(object);
            let fields = fields.iter().map(|(name, text)| (&**name, &**text));
            visit(&Row {
                place: Place::Row(rows),
                fields: fields.collect(),
            })?;
        }
    }
    Ok(())
}

/// Without the byte order marks of joined files, and with null for the numbers that Python writes
/// and JSON does not have.
fn standard_json(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    if text.contains("NaN") || text.contains("Infinity") {
        let not_finite = pattern!(r#"(":\s*)(?:NaN|-?Infinity)(\s*[,}])"#);
        text = Cow::Owned(not_finite.replace_all(&text, "${1}null${2}").into_owned());
    }
    if text.contains('\u{feff}') {
        text = Cow::Owned(text.replace('\u{feff}', ""));
    }
    text
}

fn fields(object: Value) -> Vec<(Name, Name)> {
    let Value::Object(object) = object else {
        return Vec::new();
    };
    let mut fields = Vec::with_capacity(object.len());
    for (key, value) in object {
        let text = match value {
            Value::Null => continue,
            Value::String(text) => text.into(),
            other => other.to_compact_string(),
        };
        fields.push((normalised(&key), text));
    }
    fields
}
