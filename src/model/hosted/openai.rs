//! OpenAI Chat Completions, as also served by OpenRouter, vLLM, llama.cpp and Ollama.

use serde_json::{Value, json};

use crate::model::hosted::{items, set_if, text_of};
use crate::model::{Request, Turn};
use crate::schema::model::ModelSpec;
use crate::schema::reply::{Reply, Stop, ToolCall, Usage};

pub fn build(model: &str, spec: &ModelSpec, request: &Request, cap: &str) -> Value {
    let mut messages: Vec<Value> = request
        .system
        .iter()
        .map(|text| json!({"role": "system", "content": text}))
        .collect();
    for turn in &request.turns {
        match turn {
            Turn::Assistant { text, raw } => messages.push(
                raw.clone()
                    .unwrap_or_else(|| json!({"role": "assistant", "content": text})),
            ),
            Turn::User {
                results,
                text,
                image,
            } => {
                // A tool message cannot hold an image, so the observation follows as a user message.
                messages.extend(
                    results
                        .iter()
                        .map(|result| json!({"role": "tool", "tool_call_id": result.call.id, "content": result.text})),
                );
                let picture = image.iter().map(|image| {
                    let mut source = json!({"url": image.data_url()});
                    set_if(
                        &mut source,
                        "detail",
                        spec.detail.map(|detail| detail.to_string()),
                    );
                    json!({"type": "image_url", "image_url": source})
                });
                let content: Vec<Value> = picture
                    .chain([json!({"type": "text", "text": text})])
                    .collect();
                messages.push(json!({"role": "user", "content": content}));
            }
        }
    }
    let mut body = json!({"model": model, "messages": messages, cap: request.max_tokens});
    let tools = request.tools.iter().map(|tool| {
        json!({"type": "function", "function": {"name": tool.name, "description": tool.description, "parameters": tool.parameters}})
    });
    set_if(
        &mut body,
        "tools",
        (!request.tools.is_empty()).then(|| tools.collect::<Value>()),
    );
    set_if(&mut body, "temperature", spec.temperature);
    set_if(&mut body, "reasoning_effort", spec.reasoning_effort.clone());
    body
}

pub fn parse(body: &Value) -> Option<Reply> {
    let choice = &body["choices"][0];
    let message = choice
        .get("message")
        .filter(|message| message.is_object())?;
    let parts = || {
        items(&message["content"])
            .iter()
            .filter(|part| part["type"] == "text")
            .filter_map(|part| part["text"].as_str())
            .collect()
    };
    let refusal = text_of(&message["refusal"]).filter(|refusal| !refusal.is_empty());
    let calls = items(&message["tool_calls"]).iter().map(|call| {
        let written = &call["function"]["arguments"];
        let parsed = written
            .as_str()
            .and_then(|text| serde_json::from_str(if text.is_empty() { "{}" } else { text }).ok());
        ToolCall {
            id: text_of(&call["id"]),
            name: text_of(&call["function"]["name"]).unwrap_or_default(),
            arguments: parsed.unwrap_or_else(|| written.clone()),
        }
    });
    let usage = &body["usage"];
    Some(Reply {
        stop: match choice["finish_reason"].as_str() {
            _ if refusal.is_some() => Stop::Refused,
            Some("content_filter") => Stop::Refused,
            Some("length") => Stop::Truncated,
            _ => Stop::Complete,
        },
        text: refusal
            .or_else(|| text_of(&message["content"]))
            .unwrap_or_else(parts),
        calls: calls.collect(),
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
