//! What a file of this folder says of its form.

use optotype_base::pattern;
use serde_json::Value;

use crate::listen::forms::goal::{Goal, WrittenPoint};
use crate::stack::pointing::Convention;

pub struct TextForm {
    pub is_described_in: fn(prompt: &str) -> bool,
    /// `None` if the form has no way to say it.
    pub say: fn(prompt: &str, &Goal) -> Option<String>,
    /// The units that it always has, if any.
    pub convention: Option<Convention>,
}

/// The key under which the prompt shows a box or a point, and its value.
pub fn location<'a>(prompt: &'a str, at: &WrittenPoint) -> Option<(&'a str, Value)> {
    let shown = pattern!(r#"\b(bbox(?:_2d)?|box_2d|point(?:_2d)?)"?\??:\s*\["#).captures(prompt)?;
    let key = shown.get(1)?.as_str();
    let place = if key.contains("box") {
        &at.corners
    } else {
        &at.pair
    };
    Some((key, place.clone()))
}
