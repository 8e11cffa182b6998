//! Gemini generateContent.

use optotype_base::json::items;
use optotype_image::Encoded;
use serde_json::{Value, json};

use super::fields::{set_if, text_of};
use crate::editions::Edition;
use crate::model::generation;
use crate::model::reply::{Reply, Stop, ToolCall, Usage};
use crate::model::request::{Request, Tool, ToolResult, Turn};
use crate::model::spec::{MediaResolution, ModelSpec};

/// Where the screen goes that follows a function's call.
#[derive(Clone, Copy, PartialEq)]
pub enum ScreenPlace {
    /// From Gemini 3, anything outside the response makes the model leak its thoughts.
    InResponse,
    /// Older models take no image in a response, and no turn that mixes one with other parts.
    OwnTurn,
}

impl ScreenPlace {
    pub fn for_model(name: &str, edition: Edition) -> Self {
        if edition.wire.screen_in_function_response && generation::takes_images_in_results(name) {
            Self::InResponse
        } else {
            Self::OwnTurn
        }
    }
}

pub fn build(spec: &ModelSpec, request: &Request, place: ScreenPlace) -> Value {
    let mut body = json!({
        "contents": contents(spec, &request.turns, place),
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

fn contents(spec: &ModelSpec, turns: &[Turn], place: ScreenPlace) -> Vec<Value> {
    let mut contents = Vec::new();
    for turn in turns {
        match turn {
            Turn::Assistant { raw: Some(raw), .. } => contents.push(raw.clone()),
            Turn::Assistant { text, .. } => {
                contents.push(json!({"role": "model", "parts": [{"text": text}]}));
            }
            Turn::User {
                results,
                text,
                image,
            } => {
                let image = image.as_ref().map(|image| image_part(spec, image));
                contents.extend(user_contents(results, text, image, place));
            }
        }
    }
    contents
}

fn user_contents(
    results: &[ToolResult],
    text: &str,
    image: Option<Value>,
    place: ScreenPlace,
) -> Vec<Value> {
    let turn = |parts: Vec<Value>| json!({"role": "user", "parts": parts});
    let mut responses: Vec<Value> = results.iter().map(result_part).collect();
    if place == ScreenPlace::InResponse
        && let Some((last, part)) = results.last().zip(responses.last_mut())
    {
        let response = &mut part["functionResponse"];
        response["response"]["result"] = format!("{}\n\n{text}", last.text).into();
        set_if(response, "parts", image.map(|image| vec![image]));
        return vec![turn(responses)];
    }
    let screen = image.into_iter().chain([json!({"text": text})]).collect();
    let turns = [responses, screen].into_iter();
    turns.filter(|parts| !parts.is_empty()).map(turn).collect()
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
    if let Some(effort) = &spec.reasoning_effort {
        config["thinkingConfig"] = json!({"thinkingLevel": effort.to_uppercase()});
    }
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
    let block_reason = text_of(&body["promptFeedback"]["blockReason"]);
    let is_blocked = block_reason.is_some();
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
        finish_reason: block_reason.or_else(|| text_of(&candidate["finishReason"])),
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

/// The reasons that are no doing of the model's are failures, and never get here.
fn stop(candidate: &Value) -> Stop {
    match candidate["finishReason"].as_str().unwrap_or("STOP") {
        "STOP" => Stop::Complete,
        "MAX_TOKENS" | "CONTINUATION" => Stop::Truncated,
        "SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII"
        | "ESCALATION" | "MODEL_ARMOR" => Stop::Refused,
        reason if reason.starts_with("IMAGE_") => Stop::Refused,
        "MALFORMED_FUNCTION_CALL"
        | "MALFORMED_RESPONSE"
        | "UNEXPECTED_TOOL_CALL"
        | "TOO_MANY_TOOL_CALLS" => Stop::Malformed,
        _ => Stop::Other,
    }
}

/// The API leaves out a count of zero, so output is unknown only when input is too.
pub fn usage(counts: &Value) -> Usage {
    let input_tokens = counts["promptTokenCount"].as_u64();
    let spoken = counts["candidatesTokenCount"].as_u64().unwrap_or(0);
    let thought = counts["thoughtsTokenCount"].as_u64().unwrap_or(0);
    let written = spoken.saturating_add(thought);
    let mut by_modality = items(&counts["promptTokensDetails"]).iter();
    let of_images = by_modality.find(|count| count["modality"] == "IMAGE");
    Usage {
        input_tokens,
        output_tokens: input_tokens.is_some().then_some(written),
        image_tokens: of_images.and_then(|count| count["tokenCount"].as_u64()),
        cached_tokens: counts["cachedContentTokenCount"].as_u64(),
        ..Usage::default()
    }
}
