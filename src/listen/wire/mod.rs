//! An answer in each API's format, whole or as a stream of events.

mod chat;
mod messages;
mod response;
mod responses;

use serde_json::json;

pub use self::response::{Exchange, MODEL};
use crate::listen::answer::Answer;
use crate::listen::request::Api;

pub fn error(message: &str) -> String {
    let error = json!({"type": "invalid_request_error", "message": message});
    json!({"type": "error", "error": error}).to_string()
}

pub fn body(api: Api, answer: &Answer, exchange: Exchange, stream: bool) -> String {
    let response = match api {
        Api::Chat => chat::response(answer, exchange),
        Api::Responses => responses::response(answer, exchange),
        Api::Messages => messages::response(answer, exchange),
    };
    if !stream {
        return response.whole.to_string();
    }
    let mut body = String::new();
    for event in &response.events {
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
