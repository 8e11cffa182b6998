//! Gemini, and its generateContent API.

use std::sync::Arc;

use optotype_base::json::items;
use optotype_base::pattern;
use optotype_image::Encoded;
use serde_json::{Value, json};

use super::interactions;
use crate::api::answer::Answer;
use crate::api::dialect::{Dialect, Opening};
use crate::api::fields::{set_if, text_of};
use crate::api::request::{
    Framing, Picture, Request as Received, Speaker, decoded_for_google, field,
};
use crate::api::settings::{MediaResolution, Settings};
use crate::api::vendor::{Client, KeyHeader, Vendor};
use crate::api::wire::{Api, Exchange, MODEL, Response};
use crate::model::reply::{Reply, Said, Stop, ToolCall, Usage};
use crate::model::request::{Part, Request, Tool, ToolResult, Turn};
use crate::model::seam::{Failure, Next};

pub const VENDOR: Vendor = Vendor {
    hosts: Some(r"(.+\.)?generativelanguage\.googleapis\.com"),
    addresses: &[
        ("GOOGLE_GEMINI_BASE_URL", ""),
        ("GEMINI_API_BASE", "/v1beta"),
    ],
    keys: &[
        "GEMINI_API_KEY",
        "GOOGLE_API_KEY",
        "GOOGLE_GENERATIVE_AI_API_KEY",
    ],
    key_prefixes: &["AIza"],
    apis: &[API, interactions::API],
    client: Some(Client {
        address: Some("https://generativelanguage.googleapis.com"),
        version: "/v1beta",
        settings: &["media-resolution"],
        key_header: KEY_HEADER,
        preferred_key: Some(("GOOGLE_API_KEY", KEY_HEADER)),
        ..Client::new(first_dialect)
    }),
    ..Vendor::named("gemini")
};

pub const API: Api = Api {
    counting_route: Some(":countTokens"),
    read,
    framing_at,
    refusal: |status, message| json!({"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT"}}),
    counts_in: |piece| &piece["usageMetadata"],
    completes_counts: |piece| parse(piece).is_some_and(|reply| reply.finish_reason.is_some()),
    ..Api::new("generateContent", ROUTES, respond, usage, said)
};

const KEY_HEADER: KeyHeader = ("x-goog-api-key", "");
const ROUTES: &[&str] = &[
    "/models/{model}:generateContent",
    "/models/{model}:streamGenerateContent",
];

/// Where the screen goes that follows a function's call.
#[derive(Clone, Copy, PartialEq)]
pub enum ScreenPlace {
    /// From Gemini 3, anything outside the response makes the model leak its thoughts.
    InResponse,
    /// Older models take no image in a response, and no turn that mixes one with other parts.
    OwnTurn,
}

fn first_dialect(opening: &Opening) -> Arc<dyn Dialect> {
    let from_third = pattern!(r"(?i)gemini-(?:[3-9]|[a-z-]+-latest)");
    let may_go_inside = opening.edition.wire.screen_in_function_response;
    Arc::new(
        match may_go_inside && from_third.is_match(&opening.settings.model) {
            true => ScreenPlace::InResponse,
            false => ScreenPlace::OwnTurn,
        },
    )
}

impl Dialect for ScreenPlace {
    fn api(&self) -> Api {
        API
    }

    fn build(&self, settings: &Settings, request: &Request) -> Value {
        build(settings, request, *self)
    }

    fn parse(&self, body: &Value, _: &Request) -> Option<Reply> {
        parse(body)
    }

    /// These are given as the reason why a reply ended, though no model had a say in them.
    fn failure_in(&self, body: &Value) -> Option<Failure> {
        let reason = body["candidates"][0]["finishReason"].as_str()?;
        let (cause, next) = match reason {
            "PUP_LIMITED_DISABLED" => ("the account is limited or disabled", Next::Halt),
            "MISSING_THOUGHT_SIGNATURE" => ("a thought signature was lost on the way", Next::Skip),
            _ => return None,
        };
        Some(Failure {
            message: format!("{cause} ({reason})"),
            next,
            maybe_billed: true,
        })
    }
}

pub fn build(settings: &Settings, request: &Request, place: ScreenPlace) -> Value {
    let mut body = json!({
        "contents": contents(settings, &request.turns, place),
        "generationConfig": generation_config(settings, request.max_tokens),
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

fn contents(settings: &Settings, turns: &[Turn], place: ScreenPlace) -> Vec<Value> {
    let mut contents = Vec::new();
    for turn in turns {
        match turn {
            Turn::Assistant { raw: Some(raw), .. } => contents.push(raw.clone()),
            Turn::Assistant { text, .. } => {
                contents.push(json!({"role": "model", "parts": [{"text": text}]}));
            }
            Turn::Parts(parts) => {
                let written = |part: &Part| match part {
                    Part::Text(text) => json!({"text": text}),
                    Part::Image(image) => image_part(settings, image),
                };
                let parts: Value = parts.iter().map(written).collect();
                contents.push(json!({"role": "user", "parts": parts}));
            }
            Turn::User {
                results,
                text,
                image,
            } => {
                let image = image.as_ref().map(|image| image_part(settings, image));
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

fn image_part(settings: &Settings, image: &Encoded) -> Value {
    let mut part = json!({"inlineData": {"mimeType": image.media_type, "data": image.base64()}});
    if let Some(level) = settings.media_resolution
        && goes_on_the_part(level)
    {
        part["mediaResolution"] = json!({"level": level_name(level)});
    }
    part
}

fn generation_config(settings: &Settings, max_tokens: u32) -> Value {
    let mut config = json!({"maxOutputTokens": max_tokens});
    set_if(&mut config, "temperature", settings.temperature);
    if let Some(effort) = &settings.reasoning_effort {
        config["thinkingConfig"] = json!({"thinkingLevel": effort.to_uppercase()});
    }
    if let Some(level) = settings.media_resolution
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

fn said(pieces: &[Value]) -> Said {
    pieces.iter().filter_map(parse).map(Said::from).collect()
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
fn usage(counts: &Value) -> Usage {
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

// The stand-in's side.

fn framing_at(path: &str, query: &str) -> Option<Framing> {
    match path.ends_with(":streamGenerateContent") {
        true if query.contains("alt=sse") => Some(Framing::Events),
        true => Some(Framing::List),
        false => None,
    }
}

fn read(body: &Value) -> Option<Received> {
    // A request to count tokens may wrap the real one.
    let body = body.get("generateContentRequest").unwrap_or(body);
    let contents = &body["contents"];
    if !contents.is_array() && !contents.is_string() && contents["parts"].is_null() {
        return None;
    }
    let mut request = Received::default();
    let instructions = field(body, "system_instruction");
    take(&mut request, instructions, Speaker::System);
    take(&mut request, contents, Speaker::User);
    take_tools(&mut request, body);

    let config = field(body, "generation_config");
    let level = level_in(field(config, "media_resolution"));
    for picture in &mut request.pictures {
        picture.media_resolution = picture.media_resolution.or(level);
    }
    let schemas = ["response_json_schema", "response_schema"].map(|name| field(config, name));
    request.reply_schema = schemas.into_iter().find(|it| it.is_object()).cloned();
    Some(request)
}

fn take(request: &mut Received, value: &Value, speaker: Speaker) {
    let call = field(value, "function_call");
    let result = field(value, "function_response");
    if let Some(text) = value.as_str() {
        request.take_text(text, speaker);
    } else if let Some(picture) = picture_in(value) {
        request.take_picture(picture);
    } else if call.is_object() {
        request.take_call(call["id"].as_str().unwrap_or_default());
    } else if result.is_object() {
        request.take_text(&result["response"].to_string(), Speaker::ToolResult);
        take(request, &result["parts"], Speaker::ToolResult);
        request.ends_with_tool_result = true;
    } else {
        let named = ["parts", "text"].into_iter().filter_map(|it| value.get(it));
        for inner in items(value).iter().chain(named) {
            take(request, inner, Speaker::of(value, speaker));
        }
    }
}

fn take_tools(request: &mut Received, body: &Value) {
    for tool in items(&body["tools"]) {
        match field(tool, "function_declarations") {
            Value::Array(declared) => request.tools.extend(declared.iter().cloned()),
            _ => request.tools.push(tool.clone()),
        }
    }
    let calling = field(field(body, "tool_config"), "function_calling_config");
    if let [Value::String(only)] = items(field(calling, "allowed_function_names")) {
        request.force_tool(only);
    }
}

fn picture_in(part: &Value) -> Option<Picture> {
    let inline = field(part, "inline_data");
    let linked = field(part, "file_data");
    let holder = if inline.is_object() { inline } else { linked };
    let media_type = field(holder, "mime_type").as_str()?;
    if !media_type.starts_with("image/") {
        return None;
    }
    let picture = inline["data"]
        .as_str()
        .map(|base64| Picture::declared(media_type, decoded_for_google(base64)));
    Some(Picture {
        media_resolution: level_in(&field(part, "media_resolution")["level"]),
        ..picture.unwrap_or_default()
    })
}

fn level_in(name: &Value) -> Option<MediaResolution> {
    let word = name.as_str()?.trim_start_matches("MEDIA_RESOLUTION_");
    word.parse().ok()
}

fn respond(answer: &Answer, exchange: Exchange) -> Response {
    let part = match answer {
        Answer::Text(text) => json!({"text": text}),
        Answer::Call(call) => json!({"functionCall": {
            "id": call.id("call", exchange.number),
            "name": call.name,
            "args": call.arguments,
        }}),
    };
    let whole = json!({
        "candidates": [{
            "index": 0,
            "content": {"role": "model", "parts": [part]},
            "finishReason": "STOP",
        }],
        "usageMetadata": {
            "promptTokenCount": exchange.input_tokens,
            "candidatesTokenCount": 1,
            "totalTokenCount": exchange.input_tokens + 1,
        },
        "modelVersion": MODEL,
        "responseId": exchange.number.to_string(),
    });
    Response {
        events: vec![whole.clone()],
        whole,
    }
}
