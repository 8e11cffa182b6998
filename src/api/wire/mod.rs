//! An answer in each API's format, whole or as a stream.

mod chat;
mod gemini;
mod messages;
mod ollama;
mod response;
mod responses;

use serde_json::{Value, json};

pub use self::response::Exchange;
use self::response::MODEL;
use super::answer::Answer;
use super::route::{Api, Framing};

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
    let response = match exchange.api {
        Api::Chat => chat::response(answer, exchange),
        Api::Responses => responses::response(answer, exchange),
        Api::Messages => messages::response(answer, exchange),
        Api::Gemini => gemini::response(answer, exchange),
        Api::OllamaChat | Api::OllamaGenerate => ollama::response(answer, exchange),
    };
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
        if let Some(name) = event["type"].as_str() {
            body += &format!("event: {name}\n");
        }
        body += &format!("data: {event}\n\n");
    }
    if api == Api::Chat {
        body += "data: [DONE]\n\n";
    }
    body
}
