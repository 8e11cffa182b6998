//! Gemini generateContent.

use optotype_base::json::items;
use optotype_image::Encoded;
use serde_json::{Value, json};

use crate::model::hosted::fields::{set_if, text_of};
use crate::model::request::{Request, Tool, ToolResult, Turn};
use crate::schema::model::{MediaResolution, ModelSpec};
use crate::schema::reply::{Reply, Stop, ToolCall, Usage};

pub fn build(spec: &ModelSpec, request: &Request) -> Value {
    let mut body = json!({
        "contents": contents(spec, &request.turns),
        "generationConfig": generation_config(spec, request.max_tokens),
    });
    if !request.tools.is_empty() {
        let declarations: Value = request.tools.iter().map(declaration).collect();
        body["tools"] = json!([{"functionDeclarations": declarations}]);
    }
    if let Some(text) = &request.system {
        body["systemInstruction"] = json!({"parts": [{"text": text}]});
    }
    body
}

fn contents(spec: &ModelSpec, turns: &[Turn]) -> Vec<Value> {
    let mut contents = Vec::new();
    for turn in turns {
        match turn {
            Turn::Assistant { raw: Some(raw), .. } => contents.push(raw.clone()),
            Turn::Assistant { text, raw: None } => {
                contents.push(json!({"role": "model", "parts": [{"text": text}]}));
            }
            Turn::User {
                results,
                text,
                image,
            } => {
                // Several models refuse a turn that mixes function responses with other parts.
                if !results.is_empty() {
                    let parts: Value = results.iter().map(result_part).collect();
                    contents.push(json!({"role": "user", "parts": parts}));
                }
                let mut parts = Vec::new();
                if let Some(image) = image {
                    parts.push(image_part(spec, image));
                }
                parts.push(json!({"text": text}));
                contents.push(json!({"role": "user", "parts": parts}));
            }
        }
    }
    contents
}

fn result_part(result: &ToolResult) -> Value {
    let mut response = json!({"name": result.call.name, "response": {"result": result.text}});
    set_if(&mut response, "id", result.call.id.clone());
    json!({"functionResponse": response})
}

fn image_part(spec: &ModelSpec, image: &Encoded) -> Value {
    let mut part = json!({"inlineData": {"mimeType": image.media_type, "data": image.base64()}});
    if let Some(level) = spec.media_resolution
        && goes_on_the_part(level)
    {
        part["mediaResolution"] = json!({"level": level_name(level)});
    }
    part
}

fn generation_config(spec: &ModelSpec, max_tokens: u32) -> Value {
    let mut config = json!({"maxOutputTokens": max_tokens});
    set_if(&mut config, "temperature", spec.temperature);
    if let Some(level) = spec.media_resolution
        && !goes_on_the_part(level)
    {
        config["mediaResolution"] = level_name(level).into();
    }
    config
}

/// The highest level exists only on a part; older models know only the request-wide setting.
fn goes_on_the_part(level: MediaResolution) -> bool {
    level == MediaResolution::UltraHigh
}

fn level_name(level: MediaResolution) -> String {
    format!("MEDIA_RESOLUTION_{}", level.word().to_uppercase())
}

fn declaration(tool: &Tool) -> Value {
    let mut declaration = json!({"name": tool.name, "description": tool.description});
    // An object schema with no properties is refused.
    if tool.parameters["properties"] != json!({}) {
        declaration["parameters"] = tool.parameters.clone();
    }
    declaration
}

pub fn parse(body: &Value) -> Option<Reply> {
    let candidate = &body["candidates"][0];
    let is_blocked = body["promptFeedback"]["blockReason"].is_string();
    if !candidate.is_object() && !is_blocked {
        return None;
    }
    let parts = items(&candidate["content"]["parts"]);
    let spoken = parts.iter().filter(|part| part["thought"] != true);
    let calls = parts.iter().filter_map(|part| part.get("functionCall"));
    Some(Reply {
        text: spoken.filter_map(|part| part["text"].as_str()).collect(),
        calls: calls.map(tool_call).collect(),
        stop: if is_blocked {
            Stop::Refused
        } else {
            stop(candidate)
        },
        model: text_of(&body["modelVersion"]),
        usage: usage(&body["usageMetadata"]),
        raw: (!parts.is_empty()).then(|| json!({"role": "model", "parts": parts})),
        ..Reply::default()
    })
}

fn tool_call(call: &Value) -> ToolCall {
    ToolCall {
        id: text_of(&call["id"]),
        name: text_of(&call["name"]).unwrap_or_default(),
        arguments: match &call["args"] {
            Value::Null => json!({}),
            arguments => arguments.clone(),
        },
    }
}

fn stop(candidate: &Value) -> Stop {
    match candidate["finishReason"].as_str().unwrap_or_default() {
        "MAX_TOKENS" => Stop::Truncated,
        "SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" => {
            Stop::Refused
        }
        reason if reason.starts_with("IMAGE_") => Stop::Refused,
        _ => Stop::Complete,
    }
}

/// The API leaves out a count of zero, so output is unknown only when input is too.
fn usage(counts: &Value) -> Usage {
    let input_tokens = counts["promptTokenCount"].as_u64();
    let spoken = counts["candidatesTokenCount"].as_u64().unwrap_or(0);
    let thought = counts["thoughtsTokenCount"].as_u64().unwrap_or(0);
    let written = spoken.saturating_add(thought);
    Usage {
        input_tokens,
        output_tokens: input_tokens.is_some().then_some(written),
        usd: None,
    }
}
