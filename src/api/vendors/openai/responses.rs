//! OpenAI Responses. Nothing is stored at the server, so each request carries the whole history.

use optotype_base::json::items;
use optotype_image::Encoded;
use serde_json::{Value, json};

use crate::api::answer::{Answer, Call};
use crate::api::fields::{arguments_in, arguments_text, billed_usd, set_if, text_of};
use crate::api::settings::{Detail, Settings};
use crate::api::wire::{Api, Exchange, MODEL, Response, unix_time, with};
use crate::model::generation;
use crate::model::reply::{Reply, Said, Stop, ToolCall, Usage};
use crate::model::request::{Part, Request, Tool, ToolResult, Turn};

pub const API: Api = Api {
    counting_route: Some("/input_tokens"),
    id_prefix: Some("resp"),
    counts_in: |piece| &piece.get("response").unwrap_or(piece)["usage"],
    ..Api::new("responses", &["/responses"], respond, usage, said)
};

pub fn build(settings: &Settings, request: &Request) -> Value {
    let turns = request.turns.iter();
    let input: Value = turns.flat_map(|turn| input_items(settings, turn)).collect();
    let mut body = json!({
        "model": settings.model,
        "input": input,
        "max_output_tokens": request.max_tokens,
        "store": false,
    });
    if generation::may_reason(&settings.model) {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(declaration).collect();
    }
    if let Some(effort) = &settings.reasoning_effort {
        body["reasoning"] = json!({"effort": effort});
    }
    set_if(&mut body, "instructions", request.system.clone());
    set_if(&mut body, "temperature", settings.temperature);
    body
}

fn input_items(settings: &Settings, turn: &Turn) -> Vec<Value> {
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
        Turn::Parts(parts) => {
            let written = |part: &Part| match part {
                Part::Text(text) => json!({"type": "input_text", "text": text}),
                Part::Image(image) => image_part(settings, image),
            };
            let parts: Value = parts.iter().map(written).collect();
            vec![json!({"type": "message", "role": "user", "content": parts})]
        }
        Turn::User {
            results,
            text,
            image,
        } => {
            let mut parts = Vec::from_iter(image.iter().map(|image| image_part(settings, image)));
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

fn image_part(settings: &Settings, image: &Encoded) -> Value {
    let detail = settings.detail.unwrap_or(Detail::Auto);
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

fn said(pieces: &[Value]) -> Said {
    let last = pieces.last().unwrap_or(&Value::Null);
    let mut output = items(&last.get("response").unwrap_or(last)["output"]).to_vec();
    if output.is_empty() {
        let finished = pieces.iter();
        let finished = finished.filter(|piece| piece["type"] == "response.output_item.done");
        output.extend(finished.map(|piece| piece["item"].clone()));
    }
    let of_computer = Vec::from_iter(output.iter().flat_map(computer_actions));
    let mut said = Said::from(parse(&json!({"output": output})).unwrap_or_default());
    said.calls.extend(of_computer);
    said
}

fn computer_actions(item: &Value) -> Vec<ToolCall> {
    let actions = match items(&item["actions"]) {
        _ if item["type"] != "computer_call" => &[],
        [] => std::slice::from_ref(&item["action"]),
        several => several,
    };
    let as_call = |action: &Value| ToolCall {
        id: text_of(&item["call_id"]),
        name: "computer".into(),
        arguments: action.clone(),
    };
    actions.iter().map(as_call).collect()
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

fn usage(counts: &Value) -> Usage {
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

// The stand-in's side.

/// The response's one output item.
struct Item {
    whole: Value,
    /// The fields that are empty when a stream adds it.
    emptied: Value,
    /// The events that then fill them.
    filling: Vec<Value>,
}

fn respond(answer: &Answer, exchange: Exchange) -> Response {
    let number = exchange.number;
    let mut item = match answer {
        Answer::Text(text) => message(text),
        Answer::Call(call) => match &call.name {
            Some(name) => function_call(call, name, number),
            None => computer_call(call, number),
        },
    };
    item.whole["id"] = format!("item_{number}").into();
    item.whole["status"] = "completed".into();
    let whole = json!({
        "id": exchange.id_to_continue(),
        "object": "response",
        "created_at": unix_time(),
        "model": MODEL,
        "status": "completed",
        "output": [item.whole],
        "parallel_tool_calls": false,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": exchange.input_tokens,
            "output_tokens": 1,
            "total_tokens": exchange.input_tokens + 1,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    });
    let events = events(&whole, item);
    Response { whole, events }
}

fn events(response: &Value, item: Item) -> Vec<Value> {
    let empty_response = with(response, json!({"status": "in_progress", "output": []}));
    let empty_item = with(&item.whole, item.emptied);
    let place = json!({"item_id": item.whole["id"], "output_index": 0, "content_index": 0});
    let mut events = vec![
        json!({"type": "response.created", "response": empty_response}),
        json!({"type": "response.output_item.added", "output_index": 0, "item": empty_item}),
    ];
    events.extend(item.filling.into_iter().map(|event| with(&place, event)));
    events.extend([
        json!({"type": "response.output_item.done", "output_index": 0, "item": item.whole}),
        json!({"type": "response.completed", "response": response}),
    ]);
    for (sequence_number, event) in events.iter_mut().enumerate() {
        event["sequence_number"] = sequence_number.into();
    }
    events
}

fn message(text: &str) -> Item {
    let part = json!({"type": "output_text", "text": text, "annotations": []});
    let empty_part = with(&part, json!({"text": ""}));
    Item {
        whole: json!({"type": "message", "role": "assistant", "content": [part]}),
        emptied: json!({"content": []}),
        filling: vec![
            json!({"type": "response.content_part.added", "part": empty_part}),
            json!({"type": "response.output_text.delta", "delta": text, "logprobs": []}),
            json!({"type": "response.output_text.done", "text": text, "logprobs": []}),
            json!({"type": "response.content_part.done", "part": part}),
        ],
    }
}

fn function_call(call: &Call, name: &str, number: u64) -> Item {
    let arguments = call.arguments.to_string();
    Item {
        whole: json!({
            "call_id": call.id("call", number),
            "type": "function_call",
            "name": name,
            "arguments": arguments,
        }),
        emptied: json!({"arguments": ""}),
        filling: vec![
            json!({"type": "response.function_call_arguments.delta", "delta": arguments}),
            json!({
                "type": "response.function_call_arguments.done",
                "name": name,
                "arguments": arguments,
            }),
        ],
    }
}

/// It is streamed whole. Older clients read `action`, and newer ones `actions`.
fn computer_call(call: &Call, number: u64) -> Item {
    Item {
        whole: json!({
            "call_id": call.id("call", number),
            "type": "computer_call",
            "action": call.arguments,
            "actions": [call.arguments],
            "pending_safety_checks": [],
        }),
        emptied: json!({}),
        filling: Vec::new(),
    }
}
