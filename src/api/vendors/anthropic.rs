//! Anthropic, and its Messages API.

use std::path::PathBuf;
use std::sync::Arc;

use optotype_base::json::items;
use optotype_image::Encoded;
use serde_json::{Value, json};

use crate::api::answer::{Answer, Call};
use crate::api::dialect::{Dialect, Opening};
use crate::api::fields::{Gathered, billed_usd, set_if, text_of};
use crate::api::settings::Settings;
use crate::api::vendor::{BEARER, Client, Hidden, Vendor};
use crate::api::wire::{Api, Exchange, MODEL, Response, with};
use crate::model::generation;
use crate::model::reply::{Reply, Said, Stop, ToolCall, Usage};
use crate::model::request::{Part, Request, Tool, ToolResult, Turn};

pub const VENDOR: Vendor = Vendor {
    hosts: Some(r"(.+\.)?api\.anthropic\.com"),
    addresses: &[("ANTHROPIC_BASE_URL", ""), ("ANTHROPIC_API_BASE", "")],
    keys: &["ANTHROPIC_API_KEY"],
    other_secrets: &["CLAUDE_CODE_OAUTH_TOKEN"],
    key_prefixes: &["sk-ant-"],
    login: &[
        ("ANTHROPIC_CONFIG_DIR", Hidden::NowhereIf(has_profiles)),
        ("ANTHROPIC_PROFILE", Hidden::Unset),
    ],
    apis: &[API],
    client: Some(Client {
        address: Some("https://api.anthropic.com"),
        key_header: ("x-api-key", ""),
        preferred_key: Some(("ANTHROPIC_AUTH_TOKEN", BEARER)),
        listed_headers: Some("ANTHROPIC_CUSTOM_HEADERS"),
        headers: &[("anthropic-version", "2023-06-01")],
        ..Client::new(first_dialect)
    }),
    ..Vendor::named("anthropic")
};

pub const API: Api = Api {
    counting_route: Some("/count_tokens"),
    id_prefix: Some("msg"),
    refusal: |status, message| {
        let kind = match status {
            413 => "request_too_large",
            _ => "invalid_request_error",
        };
        json!({"type": "error", "error": {"type": kind, "message": message}})
    },
    counts_in: |piece| &piece.get("message").unwrap_or(piece)["usage"],
    completes_counts: |piece| piece["usage"].is_object(),
    ..Api::new("messages", &["/messages"], respond, usage, said)
};

const BINDING_BETA: &str = "thinking-binding-controls-2026-08-01";
const SIGNS_OF_BINDING: [&str; 3] = [
    "bound to a different conversation",
    "block_binding",
    "thinking-binding-controls",
];

fn has_profiles() -> bool {
    let in_variable = |name| std::env::var_os(name).map(PathBuf::from);
    let places = [
        in_variable("ANTHROPIC_CONFIG_DIR"),
        in_variable("APPDATA").map(|data| data.join("Anthropic")),
        std::env::home_dir().map(|home| home.join(".config/anthropic")),
    ];
    places.iter().flatten().any(|place| place.exists())
}

/// What is done with Claude's earlier thinking. The newer models bind each block to all that came
/// before it, which changes whenever an image, a note or a step leaves the history.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Thinking {
    Echoed,
    /// The API is asked to drop the blocks that no longer fit, and keeps the rest.
    DroppedIfStale,
    /// For a gateway that does not pass that request on.
    LeftOut,
}

fn first_dialect(opening: &Opening) -> Arc<dyn Dialect> {
    Arc::new(match generation::binds_thinking(&opening.settings.model) {
        true => Thinking::DroppedIfStale,
        false => Thinking::Echoed,
    })
}

impl Dialect for Thinking {
    fn api(&self) -> Api {
        API
    }

    fn build(&self, settings: &Settings, request: &Request) -> Value {
        build(settings, request, *self)
    }

    fn parse(&self, body: &Value, request: &Request) -> Option<Reply> {
        let mut reply = parse(body)?;
        if *self == Self::LeftOut {
            reply.thinking_dropped = thinking_blocks(request);
        }
        Some(reply)
    }

    fn feature_for(&self, body: &Value) -> Option<(&'static str, &'static str)> {
        let binding = body["thinking"].get("block_binding");
        binding.map(|_| ("anthropic-beta", BINDING_BETA))
    }

    fn after(&self, status: u16, refusal: &str) -> Option<Arc<dyn Dialect>> {
        let is_of_binding = SIGNS_OF_BINDING.iter().any(|sign| refusal.contains(sign));
        match self {
            _ if !matches!(status, 400 | 422) || !is_of_binding => None,
            Self::Echoed => Some(Arc::new(Self::DroppedIfStale)),
            Self::DroppedIfStale => Some(Arc::new(Self::LeftOut)),
            Self::LeftOut => None,
        }
    }
}

fn build(settings: &Settings, request: &Request, thinking: Thinking) -> Value {
    let turns = request.turns.iter();
    let messages: Value = turns.map(|turn| message(turn, thinking)).collect();
    let mut body =
        json!({"model": settings.model, "max_tokens": request.max_tokens, "messages": messages});
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(declaration).collect();
    }
    // The models that bind their thinking think adaptively unasked, so this changes nothing else.
    if thinking == Thinking::DroppedIfStale && request.is_of_a_conversation() {
        let binding = json!({"prefix_mismatch_behavior": "drop_block"});
        body["thinking"] = json!({"type": "adaptive", "block_binding": binding});
    }
    if let Some(effort) = &settings.reasoning_effort {
        body["output_config"] = json!({"effort": effort});
    }
    set_if(&mut body, "system", request.system.clone());
    set_if(&mut body, "temperature", settings.temperature);
    body
}

/// How many the request's history holds.
fn thinking_blocks(request: &Request) -> usize {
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
        Turn::Parts(parts) => {
            let written = |part: &Part| match part {
                Part::Text(text) => json!({"type": "text", "text": text}),
                Part::Image(image) => image_block(image),
            };
            let parts: Value = parts.iter().map(written).collect();
            json!({"role": "user", "content": parts})
        }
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

fn said(pieces: &[Value]) -> Said {
    if let Some(whole) = pieces.first().and_then(parse) {
        return whole.into();
    }
    let mut gathered = Gathered::default();
    for piece in pieces {
        let (block, delta) = (&piece["content_block"], &piece["delta"]);
        if block["type"] == "tool_use" {
            gathered.begin_call(&piece["index"], tool_call(block));
        }
        gathered.add_text(&delta["text"]);
        gathered.add_arguments(&piece["index"], &delta["partial_json"]);
    }
    gathered.said()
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

// The stand-in's side.

/// The message's one content block.
struct Block {
    whole: Value,
    /// The fields that are empty when a stream starts it.
    emptied: Value,
    /// What then fills them.
    delta: Value,
    stop_reason: &'static str,
}

fn respond(answer: &Answer, exchange: Exchange) -> Response {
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
