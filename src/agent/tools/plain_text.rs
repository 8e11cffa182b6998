//! Finds a call that a model wrote as plain text.

use optotype_base::pattern;
use regex::Captures;
use serde_json::{Map, Value, json};

use super::action::ToolName;
use super::offered::{Offer, ValueKind, parameters};
use crate::model::reply::ToolCall;
use crate::reply::without_thinking;

/// The last line of a reply that is a call, as in `type("cats", 3, true)` or `Action: tap(id=3)`.
pub fn call_in_text(reply: &str, offer: &Offer) -> Option<ToolCall> {
    let line = pattern!(concat!(
        r"(?im)^[\s`*>-]*(?:action\W*)?",
        r"(?<tool>observe|tap|click|type|swipe|open_url|back|done|rollback|advance|answer_dialog)",
        r"(?:[ \t]*\((?<arguments>.*)\)|(?<unclosed>\(.*))?[\s`*.;]*$",
    ));
    let lines = line.captures_iter(without_thinking(reply));
    let found = lines.filter(is_call).last()?;
    let tool: ToolName = found["tool"].parse().ok()?;
    let written = found.name("arguments").map_or("", |text| text.as_str());
    let arguments = match found.name("unclosed") {
        // An unclosed call is a malformed action, not a final answer.
        Some(unclosed) => unclosed.as_str().into(),
        None => arguments(tool, offer, written),
    };
    Some(ToolCall {
        id: None,
        name: tool.to_string(),
        arguments,
    })
}

/// A tool's name with no bracket is prose, unless the tool takes nothing.
fn is_call(found: &Captures<'_>) -> bool {
    let has_bracket = found.name("arguments").is_some() || found.name("unclosed").is_some();
    has_bracket || matches!(&found["tool"], "observe" | "back")
}

fn arguments(tool: ToolName, offer: &Offer, written: &str) -> Value {
    let argument = pattern!(concat!(
        r"\s*(?:(?<name>\w+)\s*=\s*)?",
        r#"(?:(?<double>"(?:[^"\\]|\\.)*")|'(?<single>[^']*)'|(?<bare>[^,]+))"#,
        r"\s*(?:,|$)",
    ));
    let found: Vec<_> = argument.captures_iter(written).collect();
    let parameters = parameters(tool, offer);
    // Commas are part of a lone string, quoted or not.
    if let [only] = &parameters[..]
        && only.kind == ValueKind::Text
        && found.len() > 1
    {
        return json!({only.name: written.trim().trim_matches('"')});
    }
    let mut arguments = Map::new();
    for (found, parameter) in found.iter().zip(&parameters) {
        let name = found
            .name("name")
            .map_or(parameter.name, |name| name.as_str());
        arguments.insert(name.into(), value_of(found));
    }
    arguments.into()
}

fn value_of(argument: &Captures<'_>) -> Value {
    let part = |name| argument.name(name).map(|text| text.as_str());
    if let Some(quoted) = part("double") {
        return serde_json::from_str(quoted).unwrap_or_else(|_| quoted.trim_matches('"').into());
    }
    part("single").or(part("bare").map(str::trim)).into()
}
