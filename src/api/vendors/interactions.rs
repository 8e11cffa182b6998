//! Gemini's Interactions API, as the stand-in speaks it.

use optotype_base::json::items;
use serde_json::{Value, json};

use crate::api::answer::Answer;
use crate::api::fields::{Gathered, text_of};
use crate::api::request::{Framing, Picture, Request, Speaker, decoded_for_google};
use crate::api::wire::{Api, Exchange, MODEL, Response, with};
use crate::model::reply::{Said, ToolCall, Usage};

pub const API: Api = Api {
    read,
    id_prefix: Some("interaction"),
    end_of_events: "event: done\ndata: [DONE]\n\n",
    counts_in: |piece| &piece.get("interaction").unwrap_or(piece)["usage"],
    ..Api::new("interactions", &["/interactions"], respond, usage, said)
};

fn read(body: &Value) -> Option<Request> {
    let mut request = Request::default();
    take(&mut request, &body["system_instruction"], Speaker::System);
    take(&mut request, body.get("input")?, Speaker::User);
    request.stream = (body["stream"] == true).then_some(Framing::Events);
    request.continues = body["previous_interaction_id"].as_str().map(str::to_owned);

    let choice = &body["generation_config"]["tool_choice"];
    if choice != "none" {
        request.tools = items(&body["tools"]).iter().map(as_declared).collect();
    }
    if let [Value::String(only)] = items(&choice["allowed_tools"]["tools"]) {
        request.force_tool(only);
    }
    let format = &body["response_format"];
    let formats = items(format).iter().chain([format]);
    let mut schemas = formats.map(|format| &format["schema"]);
    request.reply_schema = schemas.find(|schema| schema.is_object()).cloned();
    Some(request)
}

/// The computer tool is the one of generateContent, and is put as it is there.
fn as_declared(tool: &Value) -> Value {
    match tool["type"] == "computer_use" {
        true => json!({"computer_use": tool}),
        false => tool.clone(),
    }
}

/// `input` is text, content, steps, or a list of them.
fn take(request: &mut Request, input: &Value, speaker: Speaker) {
    if let Some(text) = input.as_str() {
        return request.take_text(text, speaker);
    }
    for item in items(input) {
        take(request, item, speaker);
    }
    match input["type"].as_str() {
        Some("text") => take(request, &input["text"], speaker),
        Some("image") => request.take_picture(picture(input)),
        Some("function_call") => request.take_call(input["id"].as_str().unwrap_or_default()),
        Some("function_result") => {
            match &input["result"] {
                object @ Value::Object(_) => {
                    request.take_text(&object.to_string(), Speaker::ToolResult);
                }
                result => take(request, result, Speaker::ToolResult),
            }
            request.ends_with_tool_result = true;
        }
        Some("model_output") => take(request, &input["content"], Speaker::Model),
        Some("system_input") => take(request, &input["content"], Speaker::System),
        _ => {
            if let Some(content) = input.get("content") {
                take(request, content, Speaker::of(input, speaker));
            }
        }
    }
}

fn picture(content: &Value) -> Picture {
    let bytes = content["data"].as_str().map(decoded_for_google);
    let picture = match (content["mime_type"].as_str(), bytes) {
        (Some(media_type), Some(bytes)) => Picture::declared(media_type, bytes),
        (_, bytes) => Picture {
            bytes,
            ..Picture::default()
        },
    };
    Picture {
        media_resolution: content["resolution"]
            .as_str()
            .and_then(|it| it.parse().ok()),
        ..picture
    }
}

fn usage(counts: &Value) -> Usage {
    let thought = counts["total_thought_tokens"].as_u64().unwrap_or(0);
    let spoken = counts["total_output_tokens"].as_u64();
    let mut by_modality = items(&counts["input_tokens_by_modality"]).iter();
    let of_images = by_modality.find(|count| count["modality"] == "image");
    Usage {
        input_tokens: counts["total_input_tokens"].as_u64(),
        output_tokens: spoken.map(|spoken| spoken.saturating_add(thought)),
        image_tokens: of_images.and_then(|count| count["tokens"].as_u64()),
        cached_tokens: counts["total_cached_tokens"].as_u64(),
        ..Usage::default()
    }
}

fn said(pieces: &[Value]) -> Said {
    let mut gathered = Gathered::default();
    for piece in pieces {
        let (index, delta) = (&piece["index"], &piece["delta"]);
        for step in items(&piece["steps"]).iter().chain([&piece["step"]]) {
            if step["type"] == "function_call" {
                let call = ToolCall {
                    id: text_of(&step["id"]),
                    name: text_of(&step["name"]).unwrap_or_default(),
                    arguments: step["arguments"].clone(),
                };
                gathered.begin_call(index, call);
            } else if step["type"] == "model_output" {
                for part in items(&step["content"]) {
                    gathered.add_text(&part["text"]);
                }
            }
        }
        gathered.add_text(&delta["text"]);
        gathered.add_arguments(index, &delta["arguments"]);
    }
    gathered.said()
}

fn respond(answer: &Answer, exchange: Exchange) -> Response {
    // A stream starts the step empty, and a delta fills it.
    let (status, step, emptied, delta) = match answer {
        Answer::Text(text) => {
            let said = json!({"type": "text", "text": text});
            let step = json!({"type": "model_output", "content": [said]});
            ("completed", step, json!({"content": []}), said)
        }
        Answer::Call(call) => {
            let step = json!({
                "type": "function_call",
                "id": call.id("call", exchange.number),
                "name": call.name,
                "arguments": call.arguments,
            });
            let delta = json!({"type": "arguments_delta", "arguments": call.arguments.to_string()});
            ("requires_action", step, json!({"arguments": {}}), delta)
        }
    };
    let begun = json!({
        "id": exchange.id_to_continue(),
        "object": "interaction",
        "model": MODEL,
        "status": "in_progress",
    });
    let usage = json!({
        "total_input_tokens": exchange.input_tokens,
        "total_output_tokens": 1,
        "total_tokens": exchange.input_tokens + 1,
    });
    let ended = with(&begun, json!({"status": status, "usage": usage}));
    Response {
        events: vec![
            json!({"event_type": "interaction.created", "interaction": begun}),
            json!({"event_type": "step.start", "index": 0, "step": with(&step, emptied)}),
            json!({"event_type": "step.delta", "index": 0, "delta": delta}),
            json!({"event_type": "step.stop", "index": 0}),
            json!({"event_type": "interaction.completed", "interaction": ended}),
        ],
        whole: with(&ended, json!({"steps": [step]})),
    }
}
