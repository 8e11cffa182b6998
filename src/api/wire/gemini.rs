//! Gemini's generateContent.

use serde_json::json;

use super::response::{Exchange, MODEL, Response};
use crate::api::answer::Answer;

pub fn response(answer: &Answer, exchange: Exchange) -> Response {
    let part = match answer {
        Answer::Text(text) => json!({"text": text}),
        Answer::Call(call) => json!({"functionCall": {
            "id": call.id("call", exchange.number),
            "name": call.name,
            "args": call.arguments,
        }}),
    };
    let whole = json!({
        "candidates": [{
            "index": 0,
            "content": {"role": "model", "parts": [part]},
            "finishReason": "STOP",
        }],
        "usageMetadata": {
            "promptTokenCount": exchange.input_tokens,
            "candidatesTokenCount": 1,
            "totalTokenCount": exchange.input_tokens + 1,
        },
        "modelVersion": MODEL,
        "responseId": exchange.number.to_string(),
    });
    Response {
        events: vec![whole.clone()],
        whole,
    }
}
