//! OpenAI Chat Completions.

use serde_json::{Value, json};

use super::response::{Exchange, MODEL, Response, unix_time, with};
use crate::api::answer::Answer;

pub fn response(answer: &Answer, exchange: Exchange) -> Response {
    let message = message(answer, exchange.number);
    let finish = match answer {
        Answer::Text(_) => "stop",
        Answer::Call(_) => "tool_calls",
    };
    let usage = json!({
        "prompt_tokens": exchange.input_tokens,
        "completion_tokens": 1,
        "total_tokens": exchange.input_tokens + 1,
    });
    let head = json!({
        "id": format!("chatcmpl-{}", exchange.number),
        "object": "chat.completion.chunk",
        "created": unix_time(),
        "model": MODEL,
        "system_fingerprint": null,
    });
    let whole = json!({
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": usage,
    });
    let first_chunk = json!({"choices": [{"index": 0, "delta": message, "finish_reason": null}]});
    let last_chunk = json!({
        "choices": [{"index": 0, "delta": {}, "finish_reason": finish}],
        "usage": usage,
    });
    Response {
        whole: with(&head, whole),
        events: vec![with(&head, first_chunk), with(&head, last_chunk)],
    }
}

fn message(answer: &Answer, number: u64) -> Value {
    match answer {
        Answer::Text(text) => json!({"role": "assistant", "content": text}),
        Answer::Call(call) => {
            let call = json!({
                "index": 0,
                "id": call.id("call", number),
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments.to_string()},
            });
            json!({"role": "assistant", "content": null, "tool_calls": [call]})
        }
    }
}
