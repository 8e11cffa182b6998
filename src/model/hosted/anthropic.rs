//! Anthropic Messages.

use optotype_image::Encoded;
use serde_json::{Value, json};

use crate::model::hosted::fields::{set_if, text_of};
use crate::model::request::{Request, Tool, ToolResult, Turn};
use crate::schema::model::ModelSpec;
use crate::schema::reply::{Reply, Stop, ToolCall, Usage};

pub fn build(model: &str, spec: &ModelSpec, request: &Request) -> Value {
    let messages: Value = request.turns.iter().map(message).collect();
    let mut body = json!({"model": model, "max_tokens": request.max_tokens, "messages": messages});
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(declaration).collect();
    }
    set_if(&mut body, "system", request.system.clone());
    set_if(&mut body, "temperature", spec.temperature);
    body
}

fn message(turn: &Turn) -> Value {
    match turn {
        Turn::Assistant { raw: Some(raw), .. } => json!({"role": "assistant", "content": raw}),
        Turn::Assistant { text, raw: None } => json!({"role": "assistant", "content": text}),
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
        stop: match body["stop_reason"].as_str() {
            Some("refusal") => Stop::Refused,
            Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => Stop::Truncated,
            _ => Stop::Complete,
        },
        model: text_of(&body["model"]),
        usage: usage(&body["usage"]),
        raw: Some(body["content"].clone()),
        ..Reply::default()
    })
}

fn tool_call(block: &Value) -> ToolCall {
    ToolCall {
        id: text_of(&block["id"]),
        name: text_of(&block["name"]).unwrap_or_default(),
        arguments: block["input"].clone(),
    }
}

/// The API counts cached input apart from the rest.
fn usage(counts: &Value) -> Usage {
    let cache_written = counts["cache_creation_input_tokens"].as_u64().unwrap_or(0);
    let cache_read = counts["cache_read_input_tokens"].as_u64().unwrap_or(0);
    let cached = cache_written.saturating_add(cache_read);
    let fresh = counts["input_tokens"].as_u64();
    Usage {
        input_tokens: fresh.map(|fresh| fresh.saturating_add(cached)),
        output_tokens: counts["output_tokens"].as_u64(),
        usd: None,
    }
}
