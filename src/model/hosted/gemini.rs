//! Gemini generateContent.

use serde_json::{Value, json};

use crate::model::hosted::{items, set_if, text_of};
use crate::model::{Request, Turn};
use crate::schema::model::{MediaResolution, ModelSpec};
use crate::schema::reply::{Reply, Stop, ToolCall, Usage};

pub fn build(spec: &ModelSpec, request: &Request) -> Value {
    let level = spec
        .media_resolution
        .map(|level| format!("MEDIA_RESOLUTION_{}", level.to_string().to_uppercase()));
    // The highest level exists only on a part; older models know only the request-wide setting.
    let (on_part, on_request) = if spec.media_resolution == Some(MediaResolution::UltraHigh) {
        (level, None)
    } else {
        (None, level)
    };
    let content = |turn: &Turn| match turn {
        Turn::Assistant { text, raw } => {
            vec![
                raw.clone()
                    .unwrap_or_else(|| json!({"role": "model", "parts": [{"text": text}]})),
            ]
        }
        Turn::User {
            results,
            text,
            image,
        } => {
            let results = results.iter().map(|result| {
                let mut response =
                    json!({"name": result.call.name, "response": {"result": result.text}});
                set_if(&mut response, "id", result.call.id.clone());
                json!({"functionResponse": response})
            });
            let picture = image.iter().map(|image| {
                let mut part =
                    json!({"inlineData": {"mimeType": image.media_type, "data": image.base64()}});
                set_if(
                    &mut part,
                    "mediaResolution",
                    on_part.as_ref().map(|level| json!({"level": level})),
                );
                part
            });
            // Several Gemini models refuse a turn that mixes function responses with other parts.
            let turns: [Vec<Value>; 2] = [
                results.collect(),
                picture.chain([json!({"text": text})]).collect(),
            ];
            turns
                .into_iter()
                .filter(|parts| !parts.is_empty())
                .map(|parts| json!({"role": "user", "parts": parts}))
                .collect()
        }
    };
    let mut config = json!({"maxOutputTokens": request.max_tokens});
    set_if(&mut config, "temperature", spec.temperature);
    set_if(&mut config, "mediaResolution", on_request);
    let mut body = json!({"contents": request.turns.iter().flat_map(content).collect::<Value>(), "generationConfig": config});
    let tools = request.tools.iter().map(|tool| {
        let mut declaration = json!({"name": tool.name, "description": tool.description});
        // An object schema with no properties is refused.
        set_if(
            &mut declaration,
            "parameters",
            (tool.parameters["properties"] != json!({})).then(|| tool.parameters.clone()),
        );
        declaration
    });
    set_if(
        &mut body,
        "tools",
        (!request.tools.is_empty())
            .then(|| json!([{"functionDeclarations": tools.collect::<Value>()}])),
    );
    set_if(
        &mut body,
        "systemInstruction",
        request
            .system
            .as_ref()
            .map(|text| json!({"parts": [{"text": text}]})),
    );
    body
}

pub fn parse(body: &Value) -> Option<Reply> {
    let candidate = &body["candidates"][0];
    let blocked = body["promptFeedback"]["blockReason"].is_string();
    if !candidate.is_object() && !blocked {
        return None;
    }
    let parts = items(&candidate["content"]["parts"]);
    let mut calls: Vec<ToolCall> = (parts.iter().filter_map(|part| part.get("functionCall")))
        .map(|call| ToolCall {
            id: text_of(&call["id"]),
            name: text_of(&call["name"]).unwrap_or_default(),
            arguments: call["args"].clone(),
        })
        .collect();
    calls
        .iter_mut()
        .filter(|call| call.arguments.is_null())
        .for_each(|call| call.arguments = json!({}));
    let count = |field: &str| body["usageMetadata"][field].as_u64();
    let written = count("candidatesTokenCount")
        .unwrap_or(0)
        .saturating_add(count("thoughtsTokenCount").unwrap_or(0));
    Some(Reply {
        text: parts
            .iter()
            .filter(|part| part["thought"] != true)
            .filter_map(|part| part["text"].as_str())
            .collect(),
        calls,
        stop: match candidate["finishReason"].as_str().unwrap_or_default() {
            _ if blocked => Stop::Refused,
            "MAX_TOKENS" => Stop::Truncated,
            "SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" => {
                Stop::Refused
            }
            reason if reason.starts_with("IMAGE_") => Stop::Refused,
            _ => Stop::Complete,
        },
        model: text_of(&body["modelVersion"]),
        usage: Usage {
            input_tokens: count("promptTokenCount"),
            output_tokens: count("promptTokenCount").map(|_| written),
            usd: None,
        },
        raw: (!parts.is_empty()).then(|| json!({"role": "model", "parts": parts})),
        ..Reply::default()
    })
}
