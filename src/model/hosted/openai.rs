//! OpenAI Chat Completions, as also served by OpenRouter, vLLM, llama.cpp and Ollama.

use optotype_base::json::items;
use optotype_image::Encoded;
use serde_json::{Value, json};

use crate::model::hosted::fields::{set_if, text_of};
use crate::model::request::{Request, Tool, ToolResult, Turn};
use crate::schema::model::{Detail, ModelSpec};
use crate::schema::reply::{Reply, Stop, ToolCall, Usage};

/// `cap_field` is this server's name for the limit on a reply's tokens.
pub fn build(model: &str, spec: &ModelSpec, request: &Request, cap_field: &str) -> Value {
    let messages = messages(spec, request);
    let mut body = json!({"model": model, "messages": messages, cap_field: request.max_tokens});
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(declaration).collect();
    }
    set_if(&mut body, "temperature", spec.temperature);
    set_if(&mut body, "reasoning_effort", spec.reasoning_effort.clone());
    body
}

fn messages(spec: &ModelSpec, request: &Request) -> Vec<Value> {
    let mut messages = Vec::new();
    if let Some(text) = &request.system {
        messages.push(json!({"role": "system", "content": text}));
    }
    for turn in &request.turns {
        match turn {
            Turn::Assistant { raw: Some(raw), .. } => messages.push(raw.clone()),
            Turn::Assistant { text, raw: None } => {
                messages.push(json!({"role": "assistant", "content": text}));
            }
            Turn::User {
                results,
                text,
                image,
            } => {
                messages.extend(results.iter().map(tool_message));
                // A tool message cannot hold an image, so a user message follows with it.
                let mut parts = Vec::new();
                if let Some(image) = image {
                    parts.push(image_part(spec, image));
                }
                parts.push(json!({"type": "text", "text": text}));
                messages.push(json!({"role": "user", "content": parts}));
            }
        }
    }
    messages
}

fn tool_message(result: &ToolResult) -> Value {
    json!({"role": "tool", "tool_call_id": result.call.id, "content": result.text})
}

fn image_part(spec: &ModelSpec, image: &Encoded) -> Value {
    let mut source = json!({"url": image.data_url()});
    set_if(&mut source, "detail", spec.detail.map(Detail::word));
    json!({"type": "image_url", "image_url": source})
}

fn declaration(tool: &Tool) -> Value {
    let function = json!({
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
    });
    json!({"type": "function", "function": function})
}

pub fn parse(body: &Value) -> Option<Reply> {
    let choice = &body["choices"][0];
    let message = &choice["message"];
    if !message.is_object() {
        return None;
    }
    let refusal = text_of(&message["refusal"]).filter(|refusal| !refusal.is_empty());
    let usage = &body["usage"];
    Some(Reply {
        stop: if refusal.is_some() {
            Stop::Refused
        } else {
            stop(choice)
        },
        text: refusal.unwrap_or_else(|| text(&message["content"])),
        calls: items(&message["tool_calls"])
            .iter()
            .map(tool_call)
            .collect(),
        model: text_of(&body["model"]),
        usage: Usage {
            input_tokens: usage["prompt_tokens"].as_u64(),
            output_tokens: usage["completion_tokens"].as_u64(),
            usd: usage["cost"].as_f64(),
        },
        raw: Some(message.clone()),
        ..Reply::default()
    })
}

fn stop(choice: &Value) -> Stop {
    match choice["finish_reason"].as_str() {
        Some("content_filter") => Stop::Refused,
        Some("length") => Stop::Truncated,
        _ => Stop::Complete,
    }
}

/// Content is a string, or on some servers a list of parts.
fn text(content: &Value) -> String {
    if let Some(text) = text_of(content) {
        return text;
    }
    let parts = items(content).iter().filter(|part| part["type"] == "text");
    parts.filter_map(|part| part["text"].as_str()).collect()
}

fn tool_call(call: &Value) -> ToolCall {
    let written = &call["function"]["arguments"];
    let arguments = match written.as_str() {
        Some("") => json!({}),
        Some(text) => serde_json::from_str(text).unwrap_or_else(|_| written.clone()),
        None => written.clone(),
    };
    ToolCall {
        id: text_of(&call["id"]),
        name: text_of(&call["function"]["name"]).unwrap_or_default(),
        arguments,
    }
}
