//! OpenAI Responses. Nothing is stored at the server, so each request carries the whole history.

use optotype_base::json::items;
use optotype_image::Encoded;
use serde_json::{Value, json};

use super::fields::{arguments_in, arguments_text, billed_usd, set_if, text_of};
use crate::model::generation;
use crate::model::reply::{Reply, Stop, ToolCall, Usage};
use crate::model::request::{Request, Tool, ToolResult, Turn};
use crate::model::spec::{Detail, ModelSpec};

pub fn build(model: &str, spec: &ModelSpec, request: &Request) -> Value {
    let turns = request.turns.iter();
    let input: Value = turns.flat_map(|turn| input_items(spec, turn)).collect();
    let mut body = json!({
        "model": model,
        "input": input,
        "max_output_tokens": request.max_tokens,
        "store": false,
    });
    if generation::may_reason(model) {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(declaration).collect();
    }
    if let Some(effort) = &spec.reasoning_effort {
        body["reasoning"] = json!({"effort": effort});
    }
    set_if(&mut body, "instructions", request.system.clone());
    set_if(&mut body, "temperature", spec.temperature);
    body
}

fn input_items(spec: &ModelSpec, turn: &Turn) -> Vec<Value> {
    match turn {
        Turn::Assistant {
            raw: Some(Value::Array(output)),
            ..
        } => output
            .iter()
            .filter(|item| is_whole(item))
            .cloned()
            .collect(),
        Turn::Assistant { text, calls, .. } => {
            let said = (!text.is_empty()).then(|| json!({"role": "assistant", "content": text}));
            said.into_iter()
                .chain(calls.iter().map(call_item))
                .collect()
        }
        Turn::User {
            results,
            text,
            image,
        } => {
            let mut parts = Vec::from_iter(image.iter().map(|image| image_part(spec, image)));
            parts.push(json!({"type": "input_text", "text": text}));
            let message = json!({"type": "message", "role": "user", "content": parts});
            results.iter().map(result_item).chain([message]).collect()
        }
    }
}

/// Reasoning that has only an id refers to what the server was told not to keep.
fn is_whole(item: &Value) -> bool {
    item["type"] != "reasoning"
        || item["encrypted_content"].is_string()
        || !items(&item["content"]).is_empty()
}

fn call_item(call: &ToolCall) -> Value {
    json!({
        "type": "function_call",
        "call_id": call.id,
        "name": call.name,
        "arguments": arguments_text(call),
    })
}

fn result_item(result: &ToolResult) -> Value {
    json!({"type": "function_call_output", "call_id": result.call.id, "output": result.text})
}

fn image_part(spec: &ModelSpec, image: &Encoded) -> Value {
    let detail = spec.detail.unwrap_or(Detail::Auto);
    json!({"type": "input_image", "image_url": image.data_url(), "detail": detail})
}

fn declaration(tool: &Tool) -> Value {
    json!({
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
        // Strict schemas, the default here, would make every optional argument a required one.
        "strict": false,
    })
}

pub fn parse(body: &Value) -> Option<Reply> {
    let output = body["output"].as_array()?;
    let status = body["status"].as_str();
    if !matches!(status, None | Some("completed" | "incomplete")) {
        return None;
    }
    let of_type = |kind: &'static str| output.iter().filter(move |item| item["type"] == kind);
    let said = |field: &str| {
        let parts = of_type("message").flat_map(|message| items(&message["content"]));
        let texts: Vec<&str> = parts.filter_map(|part| part[field].as_str()).collect();
        texts.join("\n")
    };
    let refusal = said("refusal");
    let reason = body["incomplete_details"]["reason"].as_str().or(status);
    let (text, stop) = if refusal.is_empty() {
        (said("text"), stop(reason))
    } else {
        (refusal, Stop::Refused)
    };
    Some(Reply {
        text,
        calls: of_type("function_call").map(tool_call).collect(),
        stop,
        finish_reason: reason.map(str::to_owned),
        model: text_of(&body["model"]),
        usage: usage(&body["usage"]),
        raw: Some(body["output"].clone()),
        ..Reply::default()
    })
}

fn stop(reason: Option<&str>) -> Stop {
    match reason {
        None | Some("completed") => Stop::Complete,
        Some("content_filter") => Stop::Refused,
        // Gateways give no reason for a reply that they cut off.
        Some("max_output_tokens" | "incomplete") => Stop::Truncated,
        Some(_) => Stop::Other,
    }
}

fn tool_call(item: &Value) -> ToolCall {
    ToolCall {
        id: text_of(&item["call_id"]),
        name: text_of(&item["name"]).unwrap_or_default(),
        arguments: arguments_in(&item["arguments"]),
    }
}

pub fn usage(counts: &Value) -> Usage {
    let of_input = &counts["input_tokens_details"];
    Usage {
        input_tokens: counts["input_tokens"].as_u64(),
        output_tokens: counts["output_tokens"].as_u64(),
        usd: billed_usd(counts),
        image_tokens: of_input["image_tokens"].as_u64(),
        cached_tokens: of_input["cached_tokens"].as_u64(),
        cache_write_tokens: of_input["cache_write_tokens"].as_u64(),
        hour_cache_write_tokens: None,
    }
}
