//! Anthropic Messages.

use serde_json::{Value, json};

use crate::model::hosted::{set_if, text_of};
use crate::model::{Request, Turn};
use crate::schema::model::ModelSpec;
use crate::schema::reply::{Reply, Stop, ToolCall, Usage};

pub fn build(model: &str, spec: &ModelSpec, request: &Request) -> Value {
    let message = |turn: &Turn| match turn {
        Turn::Assistant { text, raw } => {
            json!({"role": "assistant", "content": raw.clone().unwrap_or_else(|| json!(text))})
        }
        Turn::User {
            results,
            text,
            image,
        } => {
            // Tool results must come first in the message.
            let results = results
                .iter()
                .map(|result| json!({"type": "tool_result", "tool_use_id": result.call.id, "content": result.text}));
            let picture = (image.iter())
                .map(|image| json!({"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.base64()}}));
            json!({"role": "user", "content": results.chain(picture).chain([json!({"type": "text", "text": text})]).collect::<Value>()})
        }
    };
    let mut body = json!({"model": model, "max_tokens": request.max_tokens, "messages": request.turns.iter().map(message).collect::<Value>()});
    let tools = request
        .tools
        .iter()
        .map(|tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters}));
    set_if(
        &mut body,
        "tools",
        (!request.tools.is_empty()).then(|| tools.collect::<Value>()),
    );
    set_if(&mut body, "system", request.system.clone());
    set_if(&mut body, "temperature", spec.temperature);
    body
}

pub fn parse(body: &Value) -> Option<Reply> {
    let blocks = body["content"].as_array()?;
    let of_type = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
    let call = |block: &Value| ToolCall {
        id: text_of(&block["id"]),
        name: text_of(&block["name"]).unwrap_or_default(),
        arguments: block["input"].clone(),
    };
    let count = |field: &str| body["usage"][field].as_u64();
    let cached = count("cache_creation_input_tokens")
        .unwrap_or(0)
        .saturating_add(count("cache_read_input_tokens").unwrap_or(0));
    Some(Reply {
        text: of_type("text")
            .filter_map(|block| block["text"].as_str())
            .collect::<Vec<_>>()
            .join("\n"),
        calls: of_type("tool_use").map(call).collect(),
        stop: match body["stop_reason"].as_str() {
            Some("refusal") => Stop::Refused,
            Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => Stop::Truncated,
            _ => Stop::Complete,
        },
        model: text_of(&body["model"]),
        usage: Usage {
            input_tokens: count("input_tokens").map(|fresh| fresh.saturating_add(cached)),
            output_tokens: count("output_tokens"),
            usd: None,
        },
        raw: Some(body["content"].clone()),
        ..Reply::default()
    })
}
