//! Writes an element's number or ref in the field that takes it.

use optotype_base::pattern;
use serde_json::{Map, Value, json};

use super::names::{names_a_description, spaced};
use super::schema::Schema;

/// `None` unless a field takes a handle of this kind.
pub fn fields_for(handle: &str, properties: &[(&str, Schema<'_>)]) -> Option<Map<String, Value>> {
    let is_named = |name: &str| {
        let handles = pattern!(concat!(
            r"^((element|elem|node|mark|label|target|box) )?",
            r"(ref|reference|index|idx|[ub]?id|number)$|^mark$"
        ));
        handles.is_match(&spaced(name))
    };
    let is_described = |name: &str, property: &Schema<'_>| {
        let about = property.get("description").as_str().unwrap_or_default();
        let is_a_handle = pattern!(r"\b(ref|reference|index|number)\b").is_match(&spaced(about));
        names_a_description(name) && (is_a_handle || property.may_be("integer"))
    };
    let named = properties.iter().find(|(name, _)| is_named(name));
    let (name, property) =
        named.or_else(|| properties.iter().find(|(name, it)| is_described(name, it)))?;
    let value = match handle.parse::<u64>() {
        Ok(number) if property.may_be("integer") || property.may_be("number") => json!(number),
        _ if property.may_be("string") => json!(handle),
        _ => return None,
    };
    Some(Map::from_iter([(name.to_string(), value)]))
}
