//! OpenAI Chat Completions, as also served by OpenRouter, vLLM, llama.cpp and Ollama.

use optotype_base::json::items;
use optotype_base::keywords;
use optotype_image::Encoded;
use serde_json::{Value, json};

use crate::api::answer::Answer;
use crate::api::fields::{Gathered, arguments_in, arguments_text, billed_usd, set_if, text_of};
use crate::api::settings::{Detail, Settings};
use crate::api::wire::{Api, Exchange, MODEL, Response, unix_time, with};
use crate::model::reply::{Reply, Said, Stop, ToolCall, Usage};
use crate::model::request::{Part, Request, Tool, ToolResult, Turn};

pub const API: Api = Api {
    end_of_events: "data: [DONE]\n\n",
    ..Api::new(
        "chat/completions",
        &["/chat/completions"],
        respond,
        usage,
        said,
    )
};

const SIGNS_OF_AN_UNKNOWN_PARAMETER: [&str; 8] = [
    "unsupported",
    "not supported",
    "unrecognized",
    "unknown",
    "unexpected",
    "not permitted",
    "instead",
    "deprecated",
];

keywords! {
    /// No spelling of the cap on a reply works on every Chat Completions server.
    pub enum CapField {
        Old = "max_tokens",
        New = "max_completion_tokens",
    }
}

impl CapField {
    /// The other one, if the server does not know this one, as opposed to disliking its value.
    pub fn after(self, refusal: &str) -> Option<Self> {
        let other = match self {
            Self::Old => Self::New,
            Self::New => Self::Old,
        };
        let said = refusal.to_lowercase();
        let mut signs = SIGNS_OF_AN_UNKNOWN_PARAMETER.iter();
        (said.contains(self.word()) && signs.any(|sign| said.contains(sign))).then_some(other)
    }
}

pub fn build(settings: &Settings, request: &Request, cap: CapField) -> Value {
    let messages = messages(settings, request);
    let mut body =
        json!({"model": settings.model, "messages": messages, cap.word(): request.max_tokens});
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(declaration).collect();
    }
    set_if(&mut body, "temperature", settings.temperature);
    set_if(
        &mut body,
        "reasoning_effort",
        settings.reasoning_effort.clone(),
    );
    body
}

fn messages(settings: &Settings, request: &Request) -> Vec<Value> {
    let mut messages = Vec::new();
    if let Some(text) = &request.system {
        messages.push(json!({"role": "system", "content": text}));
    }
    for turn in &request.turns {
        match turn {
            // A list is what Responses gave, in a stored run that is now replayed.
            Turn::Assistant { raw: Some(raw), .. } if raw.is_object() => messages.push(raw.clone()),
            Turn::Assistant { text, calls, .. } => messages.push(assistant_message(text, calls)),
            Turn::Parts(parts) => {
                let written = |part: &Part| match part {
                    Part::Text(text) => json!({"type": "text", "text": text}),
                    Part::Image(image) => image_part(settings, image),
                };
                let parts: Value = parts.iter().map(written).collect();
                messages.push(json!({"role": "user", "content": parts}));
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
                    parts.push(image_part(settings, image));
                }
                parts.push(json!({"type": "text", "text": text}));
                messages.push(json!({"role": "user", "content": parts}));
            }
        }
    }
    messages
}

fn assistant_message(text: &str, calls: &[ToolCall]) -> Value {
    let written = |call: &ToolCall| {
        let function = json!({"name": call.name, "arguments": arguments_text(call)});
        json!({"id": call.id, "type": "function", "function": function})
    };
    let mut message = json!({"role": "assistant", "content": text});
    if !calls.is_empty() {
        message["tool_calls"] = calls.iter().map(written).collect();
    }
    message
}

fn tool_message(result: &ToolResult) -> Value {
    json!({"role": "tool", "tool_call_id": result.call.id, "content": result.text})
}

fn image_part(settings: &Settings, image: &Encoded) -> Value {
    let mut source = json!({"url": image.data_url()});
    set_if(&mut source, "detail", settings.detail.map(Detail::word));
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
        finish_reason: text_of(&choice["finish_reason"]),
        usage: usage(&body["usage"]),
        raw: Some(message.clone()),
        ..Reply::default()
    })
}

fn said(pieces: &[Value]) -> Said {
    if let [whole] = pieces
        && let Some(reply) = parse(whole)
    {
        return reply.into();
    }
    let mut gathered = Gathered::default();
    for delta in pieces.iter().map(|piece| &piece["choices"][0]["delta"]) {
        gathered.add_text(&delta["content"]);
        for piece in items(&delta["tool_calls"]) {
            let call = tool_call(piece);
            if !call.name.is_empty() {
                gathered.begin_call(&piece["index"], call);
            }
            gathered.add_arguments(&piece["index"], &piece["function"]["arguments"]);
        }
    }
    gathered.said()
}

fn stop(choice: &Value) -> Stop {
    match choice["finish_reason"].as_str() {
        Some("content_filter") => Stop::Refused,
        Some("length") => Stop::Truncated,
        Some("malformed_function_call") => Stop::Malformed,
        Some("abort") => Stop::Other,
        // Servers have many words for a natural end, such as `eos` and `end_turn`.
        _ => Stop::Complete,
    }
}

fn usage(counts: &Value) -> Usage {
    let of_prompt = &counts["prompt_tokens_details"];
    Usage {
        input_tokens: counts["prompt_tokens"].as_u64(),
        output_tokens: counts["completion_tokens"].as_u64(),
        usd: billed_usd(counts),
        image_tokens: of_prompt["image_tokens"].as_u64(),
        cached_tokens: of_prompt["cached_tokens"].as_u64(),
        cache_write_tokens: of_prompt["cache_write_tokens"].as_u64(),
        hour_cache_write_tokens: None,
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

pub fn tool_call(call: &Value) -> ToolCall {
    ToolCall {
        id: text_of(&call["id"]),
        name: text_of(&call["function"]["name"]).unwrap_or_default(),
        arguments: arguments_in(&call["function"]["arguments"]),
    }
}

// The stand-in's side.

fn respond(answer: &Answer, exchange: Exchange) -> Response {
    let message = message(answer, exchange.number);
    let finish = match answer {
        Answer::Text(_) => "stop",
        Answer::Call(_) => "tool_calls",
    };
    let usage = json!({
        "prompt_tokens": exchange.input_tokens,
        "completion_tokens": 1,
        "total_tokens": exchange.input_tokens + 1,
    });
    let head = json!({
        "id": format!("chatcmpl-{}", exchange.number),
        "object": "chat.completion.chunk",
        "created": unix_time(),
        "model": MODEL,
        "system_fingerprint": null,
    });
    let whole = json!({
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": usage,
    });
    let first_chunk = json!({"choices": [{"index": 0, "delta": message, "finish_reason": null}]});
    let last_chunk = json!({
        "choices": [{"index": 0, "delta": {}, "finish_reason": finish}],
        "usage": usage,
    });
    Response {
        whole: with(&head, whole),
        events: vec![with(&head, first_chunk), with(&head, last_chunk)],
    }
}

fn message(answer: &Answer, number: u64) -> Value {
    match answer {
        Answer::Text(text) => json!({"role": "assistant", "content": text}),
        Answer::Call(call) => {
            let call = json!({
                "index": 0,
                "id": call.id("call", number),
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments.to_string()},
            });
            json!({"role": "assistant", "content": null, "tool_calls": [call]})
        }
    }
}
