//! What a request in any of the three formats holds. Its headers, and so its key, are never read.

use base64::prelude::{BASE64_STANDARD, Engine};
use optotype_base::{keywords, pattern};
use serde_json::Value;

keywords! {
    pub enum Api {
        Chat = "chat/completions",
        Responses = "responses",
        Messages = "messages",
    }
}

pub struct Picture {
    pub declared_type: Option<String>,
    /// `None` for a link or a file id, which is never fetched. Empty if its base64 is damaged.
    pub bytes: Option<Vec<u8>>,
    pub in_tool_message: bool,
}

#[derive(Default)]
pub struct Request {
    pub model: Option<String>,
    pub stream: bool,
    pub tools: Vec<Value>,
    pub pictures: Vec<Picture>,
    /// What the user's messages say, oldest first.
    pub texts: Vec<String>,
    /// The ids of the calls made so far.
    pub calls: Vec<String>,
    pub has_picture_since_last_call: bool,
    /// Some text holds an image's base64, which a model cannot see.
    pub has_picture_as_text: bool,
}

impl Request {
    /// `None` if it has no messages.
    pub fn read(body: &Value) -> Option<Self> {
        let mut request = Self {
            model: body["model"]
                .as_str()
                .map(|name| name.chars().take(200).collect()),
            stream: body["stream"] == true,
            tools: body["tools"].as_array().cloned().unwrap_or_default(),
            ..Self::default()
        };
        request.walk(
            body.get("messages")
                .or(body.get("input"))
                .filter(|all| all.is_array() || all.is_string())?,
            "user",
        );
        Some(request)
    }

    fn walk(&mut self, value: &Value, role: &str) {
        match value {
            Value::String(text) => {
                self.has_picture_as_text |=
                    pattern!(r"(?:iVBORw0KGgo|/9j/|UklGR)[A-Za-z0-9+/]{200}").is_match(text);
                self.texts.extend((role == "user").then(|| text.clone()));
            }
            Value::Array(parts) => parts.iter().for_each(|part| self.walk(part, role)),
            Value::Object(part) => match value["type"].as_str().unwrap_or_default() {
                "image" | "image_url" | "input_image" | "computer_screenshot" => {
                    self.pictures.push(picture(value, role));
                    self.has_picture_since_last_call = true;
                }
                "tool_use" | "function" | "function_call" | "computer_call" => {
                    self.calls.push(
                        value["call_id"]
                            .as_str()
                            .or(value["id"].as_str())
                            .unwrap_or_default()
                            .into(),
                    );
                    self.has_picture_since_last_call = false;
                }
                kind => {
                    let role = value["role"].as_str().unwrap_or(
                        if kind.ends_with("_result") || kind.ends_with("_output") {
                            "result"
                        } else {
                            role
                        },
                    );
                    ["content", "text", "output", "tool_calls"]
                        .iter()
                        .filter_map(|&name| part.get(name))
                        .for_each(|inner| self.walk(inner, role));
                }
            },
            _ => {}
        }
    }
}

fn picture(part: &Value, role: &str) -> Picture {
    let url = part["image_url"]["url"]
        .as_str()
        .or(part["image_url"].as_str());
    let in_url = url.and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"));
    let in_source = || {
        Some((
            part["source"]["media_type"].as_str().unwrap_or_default(),
            part["source"]["data"].as_str()?,
        ))
    };
    let (declared_type, data) = in_url.or_else(in_source).unzip();
    let is_elsewhere = url.is_some_and(|url| url.starts_with("http"))
        || !part["file_id"].is_null()
        || part["source"].is_object();
    let decoded = data.map(|data| {
        BASE64_STANDARD
            .decode(data.replace(['\r', '\n'], ""))
            .unwrap_or_default()
    });
    Picture {
        declared_type: declared_type.map(|declared| declared.chars().take(60).collect()),
        bytes: decoded.or((!is_elsewhere).then(Vec::new)),
        in_tool_message: role == "tool",
    }
}
