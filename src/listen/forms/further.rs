//! The fields of a schema that say how often to click, and how to scroll.

use serde_json::{Map, Value, json};

use super::coordinates::{self, Properties};
use super::filler::filler;
use super::goal::Goal;
use super::names::{names_a_count, names_an_element};
use super::schema::Schema;
use super::scroll::{Parameter, Scroll};
use crate::stack::actions::ScrollUnit;

/// Adds a count of two to a click's fields, if that is the goal.
pub fn with_count(
    goal: &Goal,
    mut fields: Map<String, Value>,
    properties: &Properties<'_>,
) -> Option<Map<String, Value>> {
    if !matches!(goal, Goal::ClickTwice(_)) {
        return Some(fields);
    }
    let (name, twice) = properties.iter().find_map(|(name, property)| {
        let is_switch = *name == "double" || Goal::DoubleClick(None).is_named(name);
        if is_switch && property.may_be("boolean") {
            return Some((name, json!(true)));
        }
        names_a_count(name).then(|| (name, json!(2)))
    })?;
    fields.insert(name.to_string(), twice);
    Some(fields)
}

pub fn scroll(
    scroll: &Scroll,
    schema: &Schema<'_>,
    properties: &Properties<'_>,
) -> Option<Map<String, Value>> {
    let needs_an_element = properties.iter().any(|(name, property)| {
        schema.requires(name) && names_an_element(name) && !filler(property).is_null()
    });
    if needs_an_element {
        return None;
    }
    let parameters = properties.iter().map(|(name, property)| Parameter {
        name,
        about: property.get("description").as_str().unwrap_or_default(),
        choices: Vec::from_iter(property.choices().into_iter().filter_map(Value::as_str)),
    });
    let mut fields = coordinates::place(&scroll.at, properties).unwrap_or_default();
    for (name, value) in scroll.values(&Vec::from_iter(parameters))? {
        let (_, property) = properties.iter().find(|(known, _)| *known == name)?;
        let allowed = within_bounds(&value, property)?;
        if !scroll.may_be_in(ScrollUnit::Unstated) && allowed != value {
            return None;
        }
        fields.insert(name.to_owned(), allowed);
    }
    Some(fields)
}

/// The nearest number that the field takes. `None` if that would go another way.
fn within_bounds(value: &Value, field: &Schema<'_>) -> Option<Value> {
    let Some(wanted) = value.as_f64() else {
        return Some(value.clone());
    };
    if !field.choices().is_empty() && field.may_be("string") {
        return Some(filler(field));
    }
    let mut number = wanted.min(field.number("maximum").unwrap_or(f64::MAX));
    number = number.max(field.number("minimum").unwrap_or(f64::MIN));
    if field.may_be("integer") {
        number = number.abs().ceil().copysign(number);
    }
    let written = match number.fract() == 0.0 {
        true => json!(number as i64),
        false => json!(number),
    };
    (number == wanted || number * wanted > 0.0).then_some(written)
}
