//! Makes a mapping's calls: fills in their placeholders, and tells a refusal from an answer.

use std::collections::BTreeMap;

use optotype_base::error::{Error, Result};
use optotype_base::pattern;
use regex::Captures;
use serde_json::{Map, Value, json};

use super::client::Client;
use super::dialog::{Reported, reported_in};
use super::reply::Reply;
use crate::device::mapping::{Call, Mapping, placeholders};

type Values = BTreeMap<String, Value>;

pub struct Caller {
    client: Client,
    mapping: Mapping,
    /// Those of the mapping's variables that have been looked up.
    variables: Values,
    /// A dialog that a reply has told of, until it is answered.
    pub reported: Option<Reported>,
}

impl Caller {
    pub fn new(client: Client, mapping: Mapping) -> Self {
        Self {
            client,
            mapping,
            variables: Values::new(),
            reported: None,
        }
    }

    pub fn server_name(&self) -> &str {
        &self.client.name
    }

    pub fn mapping(&self) -> &Mapping {
        &self.mapping
    }

    /// The call, if it is mapped and the server has its tool.
    pub fn offered(&self, call: Option<&Call>) -> Option<Call> {
        call.filter(|call| self.client.tools.contains_key(&call.tool))
            .cloned()
    }

    /// Whether the server's version has the tool with all these arguments, as far as its schema
    /// tells. One that it lacks may be dropped without a word, which makes another action of it.
    pub fn understands(&self, call: &Call) -> bool {
        let Some(schema) = self.client.tools.get(&call.tool) else {
            return false;
        };
        let Some(listed) = schema["properties"].as_object().filter(|it| !it.is_empty()) else {
            return true;
        };
        call.arguments.iter().all(|(name, argument)| {
            let Some(property) = listed.get(name) else {
                return self.mapping.optional.contains(name);
            };
            let choices = property["enum"].as_array();
            let is_fixed = placeholders(argument).is_empty();
            !is_fixed || choices.is_none_or(|choices| choices.contains(argument))
        })
    }

    /// `given` is an object of placeholders' values. An argument that lacks one is left out.
    pub fn call(&mut self, call: &Call, given: Value) -> Result<Reply> {
        let mut arguments = call.arguments.clone();
        let listed = &self.client.tools[&call.tool]["properties"];
        let optional = &self.mapping.optional;
        arguments.retain(|name, _| !optional.contains(name) || listed.get(name).is_some());
        for name in arguments.values().flat_map(placeholders) {
            self.look_up(&name)?;
        }
        let mut values = self.variables.clone();
        if let Value::Object(given) = given.clone() {
            values.extend(given.into_iter().filter(|(_, value)| !value.is_null()));
        }
        let arguments = filled_fields(&arguments, &values);
        let mut reply = self.client.call(&call.tool, arguments)?;
        if let Some(refusal) = &self.mapping.text.refusal {
            reply.failed |= refusal.0.is_match(&reply.text);
        }
        if let Some(reported) = reported_in(&reply.text, &self.mapping.text, call, &given) {
            self.reported = Some(reported);
        }
        Ok(reply)
    }

    /// A call that must not fail.
    pub fn demand(&mut self, call: &Call, given: Value) -> Result<Reply> {
        let reply = self.call(call, given)?;
        if reply.failed {
            return Err(Error::Unavailable(format!(
                "the MCP server's `{}` failed: {}",
                call.tool,
                reply.brief()
            )));
        }
        Ok(reply)
    }

    /// Asks the server for a variable's value, the first time that it is needed.
    fn look_up(&mut self, name: &str) -> Result<()> {
        if self.variables.contains_key(name) {
            return Ok(());
        }
        let Some(variable) = self.mapping.variables.get(name) else {
            return Ok(());
        };
        let reply = self.client.call(&variable.tool, json!({}))?;
        let Some(text) = variable.pattern.first_group(&reply.text) else {
            return Err(Error::Unavailable(format!(
                "the MCP server's `{}` names no {name}: {}",
                variable.tool,
                reply.brief()
            )));
        };
        let value = match text.parse::<u64>() {
            Ok(number) if variable.number => number.into(),
            _ => text.into(),
        };
        self.variables.insert(name.into(), value);
        Ok(())
    }
}

/// `None` if a value is missing.
fn filled(argument: &Value, values: &Values) -> Option<Value> {
    let needed = placeholders(argument);
    if !needed.iter().all(|name| values.contains_key(name)) {
        return None;
    }
    Some(match argument {
        Value::String(text) => filled_text(text, values),
        Value::Array(items) => items
            .iter()
            .filter_map(|item| filled(item, values))
            .collect(),
        Value::Object(fields) => filled_fields(fields, values),
        other => other.clone(),
    })
}

fn filled_fields(fields: &Map<String, Value>, values: &Values) -> Value {
    fields
        .iter()
        .filter_map(|(name, field)| Some((name, filled(field, values)?)))
        .collect()
}

/// A string that is one placeholder takes the value's own type.
fn filled_text(text: &str, values: &Values) -> Value {
    if let Some(rest) = text.strip_prefix('{')
        && let Some(name) = rest.strip_suffix('}')
        && let Some(value) = values.get(name)
    {
        return value.clone();
    }
    let written = |found: &Captures<'_>| match &values[&found[1]] {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    pattern!(r"\{(\w+)\}").replace_all(text, written).into()
}
