//! Ollama, and its own chat and generate routes.

use optotype_base::json::items;
use serde_json::{Value, json};

use super::openai::chat::tool_call;
use crate::api::answer::Answer;
use crate::api::fields::text_of;
use crate::api::request::{Framing, Request};
use crate::api::vendor::{Kind, Vendor};
use crate::api::wire::{Api, Exchange, MODEL, Response, with};
use crate::model::reply::{Said, Usage};

pub const VENDOR: Vendor = Vendor {
    hosts: Some(r"ollama\.com"),
    addresses: &[("OLLAMA_HOST", ""), ("OLLAMA_API_BASE", "")],
    other_secrets: &["OLLAMA_API_KEY"],
    kind: Kind::LikeOpenAi,
    apis: &[CHAT, GENERATE],
    ..Vendor::named("ollama")
};

const CHAT: Api = Api {
    read,
    counts_in: |reply| reply,
    refusal: |_, message| json!({"error": message}),
    counts_cached_input: false,
    ..Api::new("api/chat", &["/api/chat"], respond, usage, said)
};
const GENERATE: Api = Api {
    name: "api/generate",
    routes: &["/api/generate"],
    ..CHAT
};

/// It streams unless it is told not to.
fn read(body: &Value) -> Option<Request> {
    Some(Request {
        stream: (body["stream"] != false).then_some(Framing::Lines),
        ..Request::read(body)?
    })
}

fn usage(counts: &Value) -> Usage {
    Usage {
        input_tokens: counts["prompt_eval_count"].as_u64(),
        output_tokens: counts["eval_count"].as_u64(),
        ..Usage::default()
    }
}

fn said(pieces: &[Value]) -> Said {
    let of_piece = |piece: &Value| {
        let message = &piece["message"];
        let text = text_of(&message["content"]).or_else(|| text_of(&piece["response"]));
        Said {
            text: text.unwrap_or_default(),
            calls: items(&message["tool_calls"])
                .iter()
                .map(tool_call)
                .collect(),
        }
    };
    pieces.iter().map(of_piece).collect()
}

fn respond(answer: &Answer, exchange: Exchange) -> Response {
    let head = json!({"model": MODEL, "created_at": jiff::Timestamp::now().to_string()});
    let saying = |answer: &Answer| with(&head, content(answer, exchange));
    let ending = json!({
        "done": true,
        "done_reason": "stop",
        "prompt_eval_count": exchange.input_tokens,
        "eval_count": 1,
    });
    // A stream's last piece has the counts, and no words.
    let last = with(&saying(&Answer::Text(String::new())), ending.clone());
    Response {
        whole: with(&saying(answer), ending),
        events: vec![with(&saying(answer), json!({"done": false})), last],
    }
}

fn content(answer: &Answer, exchange: Exchange) -> Value {
    if exchange.api == GENERATE {
        return json!({"response": answer.to_string()});
    }
    let message = match answer {
        Answer::Text(text) => json!({"role": "assistant", "content": text}),
        Answer::Call(call) => {
            let call = json!({
                "id": call.id("call", exchange.number),
                "function": {"name": call.name, "arguments": call.arguments},
            });
            json!({"role": "assistant", "content": "", "tool_calls": [call]})
        }
    };
    json!({"message": message})
}
