//! Anthropic Messages.

use serde_json::{Value, json};

use super::response::{Exchange, MODEL, Response, with};
use crate::api::answer::{Answer, Call};

/// The message's one content block.
struct Block {
    whole: Value,
    /// The fields that are empty when a stream starts it.
    emptied: Value,
    /// What then fills them.
    delta: Value,
    stop_reason: &'static str,
}

pub fn response(answer: &Answer, exchange: Exchange) -> Response {
    let block = block(answer, exchange.number);
    let whole = json!({
        "id": exchange.id_to_continue(),
        "type": "message",
        "role": "assistant",
        "model": MODEL,
        "content": [block.whole],
        "stop_reason": block.stop_reason,
        "stop_sequence": null,
        "usage": {"input_tokens": exchange.input_tokens, "output_tokens": 1},
    });
    let empty_message = with(&whole, json!({"content": [], "stop_reason": null}));
    let empty_block = with(&block.whole, block.emptied);
    let events = vec![
        json!({"type": "message_start", "message": empty_message}),
        json!({"type": "content_block_start", "index": 0, "content_block": empty_block}),
        json!({"type": "content_block_delta", "index": 0, "delta": block.delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({
            "type": "message_delta",
            "delta": {"stop_reason": block.stop_reason, "stop_sequence": null},
            "usage": {"output_tokens": 1},
        }),
        json!({"type": "message_stop"}),
    ];
    Response { whole, events }
}

fn block(answer: &Answer, number: u64) -> Block {
    match answer {
        Answer::Text(text) => Block {
            whole: json!({"type": "text", "text": text}),
            emptied: json!({"text": ""}),
            delta: json!({"type": "text_delta", "text": text}),
            stop_reason: "end_turn",
        },
        Answer::Call(call) => Block {
            whole: tool_use(call, number),
            emptied: json!({"input": {}}),
            delta: json!({"type": "input_json_delta", "partial_json": call.arguments.to_string()}),
            stop_reason: "tool_use",
        },
    }
}

fn tool_use(call: &Call, number: u64) -> Value {
    let mut block = json!({
        "type": "tool_use",
        "id": call.id("toolu", number),
        "name": call.name,
        "input": call.arguments,
    });
    if let Some(toolset) = call.toolset {
        block["toolset_name"] = toolset.into();
    }
    block
}
