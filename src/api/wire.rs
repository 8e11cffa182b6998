//! An API's format on the wire, and the stand-in's answer in it, whole or as a stream.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::answer::Answer;
use super::request::{Framing, Request};
use crate::model::reply::{Said, Usage};

pub const MODEL: &str = "optotype-scripted-pointer";

#[derive(Clone, Copy, Debug)]
pub struct Api {
    /// As reports and JSON give it.
    pub name: &'static str,
    /// How its paths end, with `{model}` for a model's name. Our own client calls the first.
    pub routes: &'static [&'static str],
    /// How the path ends at which it counts a request's tokens.
    pub counting_route: Option<&'static str>,
    /// `None` if the body has no messages.
    pub read: fn(body: &Value) -> Option<Request>,
    /// For an API in which the address, and not the body, asks for a stream.
    pub framing_at: fn(path: &str, query: &str) -> Option<Framing>,
    pub respond: fn(&Answer, Exchange) -> Response,
    /// The body with which it refuses a request.
    pub refusal: fn(status: u16, message: &str) -> Value,
    /// How an answer's id begins, if a later request may go on from it.
    pub id_prefix: Option<&'static str>,
    /// What follows the last event of a stream.
    pub end_of_events: &'static str,
    /// Finds the counts of tokens in a reply, or in a piece of a stream.
    pub counts_in: fn(&Value) -> &Value,
    /// Whether a stream's counts are complete with this piece. One that is cut off has none such.
    pub completes_counts: fn(piece: &Value) -> bool,
    pub usage: fn(counts: &Value) -> Usage,
    /// Reads a real server's reply, whole or in the pieces of a stream.
    pub said: fn(pieces: &[Value]) -> Said,
    /// Whether those include the input that the server had cached.
    pub counts_cached_input: bool,
}

impl Api {
    /// Its requests are read as those of OpenAI, Anthropic and Ollama are.
    pub const fn new(
        name: &'static str,
        routes: &'static [&'static str],
        respond: fn(&Answer, Exchange) -> Response,
        usage: fn(&Value) -> Usage,
        said: fn(&[Value]) -> Said,
    ) -> Self {
        Self {
            name,
            routes,
            counting_route: None,
            read: Request::read,
            framing_at: |_, _| None,
            respond,
            refusal: |_, message| {
                let kind = "invalid_request_error";
                json!({"error": {"message": message, "type": kind, "param": null, "code": null}})
            },
            id_prefix: None,
            end_of_events: "",
            counts_in: |reply| &reply["usage"],
            completes_counts: |_| true,
            usage,
            said,
            counts_cached_input: true,
        }
    }

    pub fn route_for(self, model: &str) -> String {
        self.routes[0].replace("{model}", model.trim_start_matches("models/"))
    }
}

impl PartialEq for Api {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl Serialize for Api {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.name)
    }
}

/// What a response says about the request that it answers.
#[derive(Clone, Copy)]
pub struct Exchange {
    pub api: Api,
    pub framing: Framing,
    /// Makes the ids distinct.
    pub number: u64,
    pub input_tokens: u64,
}

impl Exchange {
    /// The answer's id, in the APIs that let a later request go on from one.
    pub fn id_to_continue(self) -> Option<String> {
        Some(format!("{}_{}", self.api.id_prefix?, self.number))
    }
}

/// The same answer in both of an API's forms.
pub struct Response {
    pub whole: Value,
    pub events: Vec<Value>,
}

/// The object `base`, with the fields of `changes` laid over it.
pub fn with(base: &Value, changes: Value) -> Value {
    let mut fields = base.as_object().cloned().unwrap_or_default();
    if let Value::Object(changes) = changes {
        fields.extend(changes);
    }
    fields.into()
}

pub fn unix_time() -> i64 {
    jiff::Timestamp::now().as_second()
}

pub fn error(message: &str) -> String {
    let error = json!({"type": "invalid_request_error", "message": message});
    json!({"type": "error", "error": error}).to_string()
}

/// A list of models, or facts about one. Each vendor's client finds its own keys in it.
pub fn catalogue() -> String {
    let catalogue = json!({
        "object": "list",
        "has_more": false,
        "data": [{"id": MODEL, "object": "model", "type": "model"}],
        "models": [{"name": MODEL, "model": MODEL}],
        "id": MODEL,
        "name": MODEL,
        "version": env!("CARGO_PKG_VERSION"),
        "capabilities": ["completion", "vision", "tools"],
        "model_info": {},
    });
    catalogue.to_string()
}

/// In every vendor's keys at once.
pub fn token_count(tokens: u64) -> String {
    let count = json!({
        "object": "response.input_tokens",
        "input_tokens": tokens,
        "totalTokens": tokens,
    });
    count.to_string()
}

pub fn body(answer: &Answer, exchange: Exchange) -> String {
    let response = (exchange.api.respond)(answer, exchange);
    let pieces = response.events;
    match exchange.framing {
        Framing::Whole => response.whole.to_string(),
        Framing::List => json!(pieces).to_string(),
        Framing::Lines => pieces.iter().map(|piece| format!("{piece}\n")).collect(),
        Framing::Events => event_stream(&pieces, exchange.api),
    }
}

fn event_stream(events: &[Value], api: Api) -> String {
    let mut body = String::new();
    for event in events {
        if let Some(name) = event["type"].as_str().or(event["event_type"].as_str()) {
            body += &format!("event: {name}\n");
        }
        body += &format!("data: {event}\n\n");
    }
    body + api.end_of_events
}
