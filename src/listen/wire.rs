//! An answer in each API's format, whole or as a stream of events.

use serde_json::{Value, json};

use crate::listen::pointer::Answer;
use crate::listen::request::Api;

pub const MODEL: &str = "optotype-scripted-pointer";

pub fn error(message: &str) -> String {
    json!({"type": "error", "error": {"type": "invalid_request_error", "message": message}})
        .to_string()
}

/// `tokens` are the request's, roughly; `number` makes the ids distinct.
pub fn body(api: Api, stream: bool, answer: &Answer, tokens: u64, number: u64) -> String {
    let (whole, events) = match api {
        Api::Chat => chat(answer, tokens, number),
        Api::Responses => responses(answer, tokens, number),
        Api::Messages => messages(answer, tokens, number),
    };
    let event = |data: &Value| match data["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {data}\n\n"),
        None => format!("data: {data}\n\n"),
    };
    let end = if api == Api::Chat {
        "data: [DONE]\n\n"
    } else {
        ""
    };
    if stream {
        events.iter().map(event).collect::<String>() + end
    } else {
        whole.to_string()
    }
}

/// `base` with the fields of `changes` laid over it.
fn with(base: &Value, changes: Value) -> Value {
    base.as_object()
        .into_iter()
        .chain(changes.as_object())
        .flatten()
        .map(|(name, value)| (name, value.clone()))
        .collect()
}

fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

fn chat(answer: &Answer, tokens: u64, number: u64) -> (Value, Vec<Value>) {
    let (message, finish) = match answer {
        Answer::Text(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Answer::Call {
            purpose,
            name,
            arguments,
        } => {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            let call = json!({"index": 0, "id": format!("call_{purpose}_{number}"), "type": "function", "function": function});
            (
                json!({"role": "assistant", "content": null, "tool_calls": [call]}),
                "tool_calls",
            )
        }
    };
    let usage =
        json!({"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1});
    let head = json!({"id": format!("chatcmpl-{number}"), "object": "chat.completion.chunk", "created": now(), "model": MODEL});
    let choices = json!([{"index": 0, "message": message, "finish_reason": finish}]);
    let chunks = [
        json!({"choices": [{"index": 0, "delta": message, "finish_reason": null}]}),
        json!({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage}),
    ];
    (
        with(
            &head,
            json!({"object": "chat.completion", "choices": choices, "usage": usage}),
        ),
        chunks.map(|chunk| with(&head, chunk)).into(),
    )
}

fn messages(answer: &Answer, tokens: u64, number: u64) -> (Value, Vec<Value>) {
    let (block, emptied, delta, stop) = match answer {
        Answer::Text(text) => (
            json!({"type": "text", "text": text}),
            json!({"text": ""}),
            json!({"type": "text_delta", "text": text}),
            "end_turn",
        ),
        Answer::Call {
            purpose,
            name,
            arguments,
        } => (
            json!({"type": "tool_use", "id": format!("toolu_{purpose}_{number}"), "name": name, "input": arguments}),
            json!({"input": {}}),
            json!({"type": "input_json_delta", "partial_json": arguments.to_string()}),
            "tool_use",
        ),
    };
    let message = json!({
        "id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": MODEL, "content": [block],
        "stop_reason": stop, "stop_sequence": null, "usage": {"input_tokens": tokens, "output_tokens": 1},
    });
    let events = vec![
        json!({"type": "message_start", "message": with(&message, json!({"content": [], "stop_reason": null}))}),
        json!({"type": "content_block_start", "index": 0, "content_block": with(&block, emptied)}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop, "stop_sequence": null}, "usage": {"output_tokens": 1}}),
        json!({"type": "message_stop"}),
    ];
    (message, events)
}

fn responses(answer: &Answer, tokens: u64, number: u64) -> (Value, Vec<Value>) {
    let (item, emptied, parts) = match answer {
        Answer::Text(text) => {
            let part = json!({"type": "output_text", "text": text, "annotations": []});
            let parts = vec![
                json!({"type": "response.content_part.added", "part": with(&part, json!({"text": ""}))}),
                json!({"type": "response.output_text.delta", "delta": text, "logprobs": []}),
                json!({"type": "response.output_text.done", "text": text, "logprobs": []}),
                json!({"type": "response.content_part.done", "part": part}),
            ];
            (
                json!({"type": "message", "role": "assistant", "content": [part]}),
                json!({"content": []}),
                parts,
            )
        }
        Answer::Call {
            purpose,
            name,
            arguments,
        } => {
            let (call, written) = (
                json!({"call_id": format!("call_{purpose}_{number}")}),
                arguments.to_string(),
            );
            match name {
                None => (
                    with(
                        &call,
                        json!({"type": "computer_call", "action": arguments, "pending_safety_checks": []}),
                    ),
                    json!({}),
                    Vec::new(),
                ),
                Some(name) => (
                    with(
                        &call,
                        json!({"type": "function_call", "name": name, "arguments": written}),
                    ),
                    json!({"arguments": ""}),
                    vec![
                        json!({"type": "response.function_call_arguments.delta", "delta": written}),
                        json!({"type": "response.function_call_arguments.done", "name": name, "arguments": written}),
                    ],
                ),
            }
        }
    };
    let item = with(
        &item,
        json!({"id": format!("item_{number}"), "status": "completed"}),
    );
    let usage = json!({
        "input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1,
        "input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0},
    });
    let response = json!({
        "id": format!("resp_{number}"), "object": "response", "created_at": now(), "model": MODEL, "status": "completed",
        "output": [item], "parallel_tool_calls": false, "tool_choice": "auto", "tools": [], "usage": usage,
    });
    let place = json!({"item_id": item["id"], "output_index": 0, "content_index": 0});
    let opening = [
        json!({"type": "response.created", "response": with(&response, json!({"status": "in_progress", "output": []}))}),
        json!({"type": "response.output_item.added", "output_index": 0, "item": with(&item, emptied)}),
    ];
    let closing = [
        json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
        json!({"type": "response.completed", "response": response}),
    ];
    let events = opening
        .into_iter()
        .chain(parts.into_iter().map(|part| with(&place, part)))
        .chain(closing);
    let numbered = (0..)
        .zip(events)
        .map(|(place, event)| with(&event, json!({"sequence_number": place})))
        .collect();
    (response, numbered)
}
