//! Ollama's own chat and generate routes.

use serde_json::{Value, json};

use super::response::{Exchange, MODEL, Response, with};
use crate::api::answer::Answer;
use crate::api::route::Api;

pub fn response(answer: &Answer, exchange: Exchange) -> Response {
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
    if exchange.api == Api::OllamaGenerate {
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
