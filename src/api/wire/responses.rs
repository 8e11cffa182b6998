//! OpenAI Responses.

use serde_json::{Value, json};

use super::response::{Exchange, MODEL, Response, unix_time, with};
use crate::api::answer::{Answer, Call};

/// The response's one output item.
struct Item {
    whole: Value,
    /// The fields that are empty when a stream adds it.
    emptied: Value,
    /// The events that then fill them.
    filling: Vec<Value>,
}

pub fn response(answer: &Answer, exchange: Exchange) -> Response {
    let number = exchange.number;
    let mut item = match answer {
        Answer::Text(text) => message(text),
        Answer::Call(call) => match &call.name {
            Some(name) => function_call(call, name, number),
            None => computer_call(call, number),
        },
    };
    item.whole["id"] = format!("item_{number}").into();
    item.whole["status"] = "completed".into();
    let whole = json!({
        "id": exchange.id_to_continue(),
        "object": "response",
        "created_at": unix_time(),
        "model": MODEL,
        "status": "completed",
        "output": [item.whole],
        "parallel_tool_calls": false,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": exchange.input_tokens,
            "output_tokens": 1,
            "total_tokens": exchange.input_tokens + 1,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    });
    let events = events(&whole, item);
    Response { whole, events }
}

fn events(response: &Value, item: Item) -> Vec<Value> {
    let empty_response = with(response, json!({"status": "in_progress", "output": []}));
    let empty_item = with(&item.whole, item.emptied);
    let place = json!({"item_id": item.whole["id"], "output_index": 0, "content_index": 0});
    let mut events = vec![
        json!({"type": "response.created", "response": empty_response}),
        json!({"type": "response.output_item.added", "output_index": 0, "item": empty_item}),
    ];
    events.extend(item.filling.into_iter().map(|event| with(&place, event)));
    events.extend([
        json!({"type": "response.output_item.done", "output_index": 0, "item": item.whole}),
        json!({"type": "response.completed", "response": response}),
    ]);
    for (sequence_number, event) in events.iter_mut().enumerate() {
        event["sequence_number"] = sequence_number.into();
    }
    events
}

fn message(text: &str) -> Item {
    let part = json!({"type": "output_text", "text": text, "annotations": []});
    let empty_part = with(&part, json!({"text": ""}));
    Item {
        whole: json!({"type": "message", "role": "assistant", "content": [part]}),
        emptied: json!({"content": []}),
        filling: vec![
            json!({"type": "response.content_part.added", "part": empty_part}),
            json!({"type": "response.output_text.delta", "delta": text, "logprobs": []}),
            json!({"type": "response.output_text.done", "text": text, "logprobs": []}),
            json!({"type": "response.content_part.done", "part": part}),
        ],
    }
}

fn function_call(call: &Call, name: &str, number: u64) -> Item {
    let arguments = call.arguments.to_string();
    Item {
        whole: json!({
            "call_id": call.id("call", number),
            "type": "function_call",
            "name": name,
            "arguments": arguments,
        }),
        emptied: json!({"arguments": ""}),
        filling: vec![
            json!({"type": "response.function_call_arguments.delta", "delta": arguments}),
            json!({
                "type": "response.function_call_arguments.done",
                "name": name,
                "arguments": arguments,
            }),
        ],
    }
}

/// It is streamed whole. Older clients read `action`, and newer ones `actions`.
fn computer_call(call: &Call, number: u64) -> Item {
    Item {
        whole: json!({
            "call_id": call.id("call", number),
            "type": "computer_call",
            "action": call.arguments,
            "actions": [call.arguments],
            "pending_safety_checks": [],
        }),
        emptied: json!({}),
        filling: Vec::new(),
    }
}
