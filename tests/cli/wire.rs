//! A request in any of the three vendors' formats, and the reply in the same format.

use std::io::Cursor;

use axum::http::HeaderMap;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

/// Stands for the signature that a vendor puts on a turn and expects to get back.
const SIGNATURE: &str = "signed-thought";
/// A thought that holds a point, which must never be taken for the answer.
const THOUGHT: &str = "B is at (1, 2)";
const CALL_ID: &str = "c1";
const OUTPUT_TOKENS: u32 = 40;
const SIGNS_OF_A_CALL: [&str; 3] = ["tool_calls", "tool_use", "functionCall"];
const SIGNS_OF_A_RESULT: [&str; 3] = ["tool_call_id", "tool_use_id", "functionResponse"];

#[derive(Clone)]
pub struct Seen {
    /// Counting from 0.
    pub number: usize,
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

/// What a model says in one turn.
pub enum Turn {
    Text(String),
    Call(&'static str, Value),
}

impl Seen {
    fn messages(&self) -> &[Value] {
        items(self.body.get("messages").unwrap_or(&self.body["contents"]))
    }

    /// The text of the latest message.
    pub fn text(&self) -> String {
        let latest = self.messages().last().unwrap();
        parts(latest)
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect()
    }

    /// Whether these words are anywhere in the request, its history included.
    pub fn holds(&self, words: &str) -> bool {
        self.body.to_string().contains(words)
    }

    /// Every image, once its declared type has been checked against its bytes.
    pub fn images(&self) -> Vec<Vec<u8>> {
        self.messages()
            .iter()
            .flat_map(parts)
            .filter_map(image_in)
            .collect()
    }

    pub fn earlier_calls(&self) -> usize {
        self.messages()
            .iter()
            .filter(|message| is_signed(message))
            .count()
    }

    /// No result may lack its call. Each earlier call must come back with its signature, and be
    /// answered by the very next thing.
    pub fn is_well_formed(&self) -> bool {
        if count(&self.body, SIGNS_OF_A_CALL) != count(&self.body, SIGNS_OF_A_RESULT) {
            return false;
        }
        self.messages()
            .windows(2)
            .filter(|pair| count(&pair[0], SIGNS_OF_A_CALL) > 0)
            .all(|pair| is_signed(&pair[0]) && answers_a_call(&pair[1]))
    }

    pub fn reply(&self, turn: Turn) -> Value {
        let image_tokens: u32 = self.images().iter().map(|image| tokens_of(image)).sum();
        let input_tokens = 60 + image_tokens;
        if self.path.ends_with("/chat/completions") {
            openai_reply(turn, input_tokens)
        } else if self.path.ends_with("/messages") {
            anthropic_reply(turn, input_tokens)
        } else {
            gemini_reply(turn, input_tokens)
        }
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn parts(message: &Value) -> &[Value] {
    items(message.get("content").unwrap_or(&message["parts"]))
}

fn is_signed(message: &Value) -> bool {
    message.to_string().contains(SIGNATURE)
}

/// How often any of these is a key or a whole string in `value`.
fn count(value: &Value, signs: [&str; 3]) -> usize {
    let text = value.to_string();
    signs
        .iter()
        .map(|sign| text.matches(&format!("\"{sign}\"")).count())
        .sum()
}

fn answers_a_call(message: &Value) -> bool {
    let first = parts(message).first().unwrap_or(message);
    if first["functionResponse"].is_object() {
        // Gemini takes nothing else in the same message.
        return parts(message).len() <= 1;
    }
    first["tool_call_id"] == CALL_ID || first["tool_use_id"] == CALL_ID
}

/// An image part's media type and its Base64.
fn declared_image(part: &Value) -> Option<(&str, &str)> {
    if let Some(url) = part["image_url"]["url"].as_str() {
        return url.strip_prefix("data:")?.split_once(";base64,");
    }
    if let Some(source) = part.get("source") {
        return source["media_type"].as_str().zip(source["data"].as_str());
    }
    let inline = &part["inlineData"];
    inline["mimeType"].as_str().zip(inline["data"].as_str())
}

fn image_in(part: &Value) -> Option<Vec<u8>> {
    let (media_type, data) = declared_image(part)?;
    let bytes = BASE64_STANDARD.decode(data).unwrap();
    let format = image::guess_format(&bytes).unwrap();
    assert_eq!(format.to_mime_type(), media_type);
    Some(bytes)
}

fn tokens_of(image: &[u8]) -> u32 {
    let reader = image::ImageReader::new(Cursor::new(image))
        .with_guessed_format()
        .unwrap();
    let (width, height) = reader.into_dimensions().unwrap();
    100 + width * height / 750
}

fn openai_reply(turn: Turn, input_tokens: u32) -> Value {
    let mut message = json!({
        "role": "assistant",
        "content": null,
        "reasoning_details": [SIGNATURE],
    });
    match turn {
        Turn::Text(text) => message["content"] = text.into(),
        Turn::Call(name, arguments) => {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            let call = json!({"id": CALL_ID, "type": "function", "function": function});
            message["tool_calls"] = json!([call]);
        }
    }
    json!({
        "model": "scripted",
        "choices": [{"message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": input_tokens, "completion_tokens": OUTPUT_TOKENS},
    })
}

fn anthropic_reply(turn: Turn, input_tokens: u32) -> Value {
    let thought = json!({"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE});
    let block = match turn {
        Turn::Text(text) => json!({"type": "text", "text": text}),
        Turn::Call(name, input) => {
            json!({"type": "tool_use", "id": CALL_ID, "name": name, "input": input})
        }
    };
    json!({
        "model": "scripted",
        "content": [thought, block],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": input_tokens, "output_tokens": OUTPUT_TOKENS},
    })
}

fn gemini_reply(turn: Turn, input_tokens: u32) -> Value {
    let thought = json!({"text": THOUGHT, "thought": true});
    let part = match turn {
        Turn::Text(text) => json!({"text": text}),
        Turn::Call(name, arguments) => json!({
            "functionCall": {"name": name, "args": arguments},
            "thoughtSignature": SIGNATURE,
        }),
    };
    json!({
        "modelVersion": "scripted",
        "candidates": [{
            "content": {"role": "model", "parts": [thought, part]},
            "finishReason": "STOP",
        }],
        "usageMetadata": {
            "promptTokenCount": input_tokens,
            "candidatesTokenCount": OUTPUT_TOKENS,
        },
    })
}
