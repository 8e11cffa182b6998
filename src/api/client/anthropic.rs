//! Anthropic Messages.

use optotype_base::json::items;
use optotype_image::Encoded;
use serde_json::{Value, json};

use super::dialect::Thinking;
use super::fields::{billed_usd, set_if, text_of};
use crate::model::reply::{Reply, Stop, ToolCall, Usage};
use crate::model::request::{Request, Tool, ToolResult, Turn};
use crate::model::spec::ModelSpec;

const BINDING_BETA: &str = "thinking-binding-controls-2026-08-01";

pub fn build(model: &str, spec: &ModelSpec, request: &Request, thinking: Thinking) -> Value {
    let turns = request.turns.iter();
    let messages: Value = turns.map(|turn| message(turn, thinking)).collect();
    let mut body = json!({"model": model, "max_tokens": request.max_tokens, "messages": messages});
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(declaration).collect();
    }
    // The models that bind their thinking think adaptively unasked, so this changes nothing else.
    if thinking == Thinking::DroppedIfStale && request.is_of_a_conversation() {
        let binding = json!({"prefix_mismatch_behavior": "drop_block"});
        body["thinking"] = json!({"type": "adaptive", "block_binding": binding});
    }
    if let Some(effort) = &spec.reasoning_effort {
        body["output_config"] = json!({"effort": effort});
    }
    set_if(&mut body, "system", request.system.clone());
    set_if(&mut body, "temperature", spec.temperature);
    body
}

/// The feature that a request must be sent with, if any.
pub fn beta_for(body: &Value) -> Option<&'static str> {
    body["thinking"].get("block_binding").map(|_| BINDING_BETA)
}

/// How many the request's history holds.
pub fn thinking_blocks(request: &Request) -> usize {
    let blocks = request.turns.iter().flat_map(|turn| match turn {
        Turn::Assistant { raw: Some(raw), .. } => items(raw),
        _ => &[],
    });
    blocks.filter(|block| is_thinking(block)).count()
}

fn is_thinking(block: &Value) -> bool {
    block["type"] == "thinking" || block["type"] == "redacted_thinking"
}

fn message(turn: &Turn, thinking: Thinking) -> Value {
    match turn {
        Turn::Assistant { raw: Some(raw), .. } => {
            let mut blocks = items(raw).to_vec();
            blocks.retain(|block| thinking != Thinking::LeftOut || !is_thinking(block));
            json!({"role": "assistant", "content": blocks})
        }
        Turn::Assistant { text, .. } => json!({"role": "assistant", "content": text}),
        Turn::User {
            results,
            text,
            image,
        } => {
            // Tool results must come first in the message.
            let mut blocks: Vec<Value> = results.iter().map(result_block).collect();
            if let Some(image) = image {
                blocks.push(image_block(image));
            }
            blocks.push(json!({"type": "text", "text": text}));
            json!({"role": "user", "content": blocks})
        }
    }
}

fn result_block(result: &ToolResult) -> Value {
    json!({"type": "tool_result", "tool_use_id": result.call.id, "content": result.text})
}

fn image_block(image: &Encoded) -> Value {
    let source = json!({"type": "base64", "media_type": image.media_type, "data": image.base64()});
    json!({"type": "image", "source": source})
}

fn declaration(tool: &Tool) -> Value {
    json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters})
}

pub fn parse(body: &Value) -> Option<Reply> {
    let blocks = body["content"].as_array()?;
    let of_type = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
    let texts: Vec<&str> = of_type("text")
        .filter_map(|block| block["text"].as_str())
        .collect();
    Some(Reply {
        text: texts.join("\n"),
        calls: of_type("tool_use").map(tool_call).collect(),
        stop: stop(body["stop_reason"].as_str()),
        finish_reason: text_of(&body["stop_reason"]),
        thinking_dropped: items(&body["input_transformations"])
            .iter()
            .filter(|change| change["type"] == "thinking_dropped")
            .count(),
        model: text_of(&body["model"]),
        usage: usage(&body["usage"]),
        raw: Some(body["content"].clone()),
        ..Reply::default()
    })
}

fn stop(reason: Option<&str>) -> Stop {
    match reason {
        None | Some("end_turn" | "tool_use" | "stop_sequence") => Stop::Complete,
        Some("refusal") => Stop::Refused,
        Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => Stop::Truncated,
        Some("schema_enforcement_failed") => Stop::Malformed,
        Some(_) => Stop::Other,
    }
}

fn tool_call(block: &Value) -> ToolCall {
    ToolCall {
        id: text_of(&block["id"]),
        name: text_of(&block["name"]).unwrap_or_default(),
        arguments: block["input"].clone(),
    }
}

/// The API counts cached input apart from the rest.
pub fn usage(counts: &Value) -> Usage {
    let cache_written = counts["cache_creation_input_tokens"].as_u64();
    let cache_read = counts["cache_read_input_tokens"].as_u64();
    let cached = cache_written
        .unwrap_or(0)
        .saturating_add(cache_read.unwrap_or(0));
    let fresh = counts["input_tokens"].as_u64();
    Usage {
        input_tokens: fresh.map(|fresh| fresh.saturating_add(cached)),
        output_tokens: counts["output_tokens"].as_u64(),
        usd: billed_usd(counts),
        image_tokens: None,
        cached_tokens: cache_read,
        cache_write_tokens: cache_written,
        hour_cache_write_tokens: counts["cache_creation"]["ephemeral_1h_input_tokens"].as_u64(),
    }
}
