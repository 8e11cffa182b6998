//! Valid values for the fields that a schema requires and the script has no use for.

use optotype_base::json::items;
use optotype_base::pattern;
use serde_json::{Map, Value, json};

use super::names::spaced;
use super::schema::{Document, Schema};

pub const WORD: &str = "chart";
/// A schema that wants a longer text or list than this gets an invalid one.
const LONGEST: f64 = 2000.0;

pub fn valid_for(schema: &Value) -> Value {
    filler(&Document::new(schema).root())
}

/// `None` unless it has a field of free text that takes code.
pub fn with_code(schema: &Value, code: &str) -> Option<Value> {
    let takes_code = pattern!(r"\b(code|script|python|js|javascript|source|action)$");
    let document = Document::new(schema);
    let mut properties = document.root().properties().into_iter();
    let (name, _) = properties.find(|(name, property)| {
        takes_code.is_match(&spaced(name))
            && property.may_be("string")
            && property.choices().is_empty()
    })?;
    let mut fields = required_fields(&document.root());
    fields.insert(name.to_owned(), code.into());
    Some(fields.into())
}

pub fn filler(schema: &Schema<'_>) -> Value {
    let choices = schema.choices();
    let usual_button = choices.iter().copied().find(|choice| *choice == "left");
    let default = Some(schema.get("default")).filter(|default| !default.is_null());
    if let Some(value) = usual_button.or(default) {
        return value.clone();
    }
    // A strict schema requires every field, and takes null for those that do not apply.
    if schema.may_be("null") || schema.get("nullable") == true {
        return Value::Null;
    }
    if let Some(&first) = choices.first() {
        return first.clone();
    }
    present(schema)
}

/// A value that is not null.
pub fn present(schema: &Schema<'_>) -> Value {
    if schema.is("object") || !schema.properties().is_empty() {
        required_fields(schema).into()
    } else if let Some(variant) = schema.variants().iter().find(|each| !each.is("null")) {
        filler(variant)
    } else if schema.is("array") {
        list_after(Vec::new(), schema)
    } else if schema.is("string") {
        text(schema)
    } else if schema.is("boolean") {
        json!(false)
    } else {
        number(schema)
    }
}

pub fn required_fields(schema: &Schema<'_>) -> Map<String, Value> {
    let mut fields = Map::new();
    for (name, property) in schema.properties() {
        if schema.requires(name) {
            fields.insert(name.to_owned(), filler(&property));
        }
    }
    fields
}

/// `first`, and as many more items as the list must have.
pub fn list_after(mut first: Vec<Value>, schema: &Schema<'_>) -> Value {
    let fewest = least(schema, "min_items").max(items(schema.get("prefix_items")).len());
    first.extend((first.len()..fewest).map(|place| filler(&schema.item(place))));
    first.into()
}

fn least(schema: &Schema<'_>, keyword: &str) -> usize {
    schema.number(keyword).unwrap_or(0.0).min(LONGEST) as usize
}

fn text(schema: &Schema<'_>) -> Value {
    // Nothing is made up to fit a `pattern`, so an example is the best hope.
    if let Some(example) = schema.get("examples").get(0) {
        return example.clone();
    }
    let formatted = match schema.get("format").as_str() {
        Some("uri" | "url") => "about:blank",
        Some("date-time") => "2000-01-01T00:00:00Z",
        Some("date") => "2000-01-01",
        Some("email") => "chart@example.com",
        Some("uuid") => "00000000-0000-4000-8000-000000000000",
        _ => {
            let longest = schema.number("max_length").unwrap_or(LONGEST) as usize;
            let length = WORD.len().max(least(schema, "min_length")).min(longest);
            return String::from_iter(WORD.chars().cycle().take(length)).into();
        }
    };
    formatted.into()
}

/// One, or the nearest to it that is allowed.
fn number(schema: &Schema<'_>) -> Value {
    let step = schema.number("multiple_of");
    let above = schema.number("exclusive_minimum");
    let below = schema.number("exclusive_maximum");
    // An open end is kept clear of by one, or by less in a narrow range.
    let low = above.or(schema.number("minimum")).unwrap_or(f64::MIN);
    let high = below.or(schema.number("maximum")).unwrap_or(f64::MAX);
    let clearance = if schema.is("integer") {
        1.0
    } else {
        ((high - low) / 2.0).min(1.0)
    };
    let low = above.map_or(low, |end| end + clearance);
    let high = below.map_or(high, |end| end - clearance);

    let mut value = 1f64.max(low).min(high);
    if let Some(step) = step.filter(|&step| step > 0.0) {
        let up = (value / step).ceil() * step;
        value = if up <= high { up } else { up - step };
    }
    if value.fract() == 0.0 {
        json!(value as i64)
    } else {
        json!(value)
    }
}
