//! What a request in any of the three formats holds. Its headers, and so its key, are never read.

use base64::prelude::{BASE64_STANDARD, Engine};
use optotype_base::json::items;
use optotype_base::{keywords, pattern};
use serde_json::Value;

use crate::listen::answer::Purpose;

const LONGEST_MODEL_NAME: usize = 200;
const LONGEST_MEDIA_TYPE: usize = 60;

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
    call_ids: Vec<String>,
    pub has_picture_since_last_call: bool,
    /// Some text holds an image's base64, which a model cannot see.
    pub has_picture_as_text: bool,
}

/// Whose message a part is in.
#[derive(Clone, Copy, PartialEq)]
enum Speaker {
    User,
    /// A Chat Completions message with the role `tool`.
    ToolMessage,
    Other,
}

impl Speaker {
    /// `around` is the speaker of whatever holds this part.
    fn of(part: &Value, around: Self) -> Self {
        let kind = part["type"].as_str().unwrap_or_default();
        match part["role"].as_str() {
            Some("user") => Self::User,
            Some("tool") => Self::ToolMessage,
            Some(_) => Self::Other,
            None if kind.ends_with("_result") || kind.ends_with("_output") => Self::Other,
            None => around,
        }
    }
}

impl Request {
    /// `None` if it has no messages.
    pub fn read(body: &Value) -> Option<Self> {
        let messages = body.get("messages").or(body.get("input"))?;
        if !messages.is_array() && !messages.is_string() {
            return None;
        }
        let model = body["model"].as_str();
        let mut request = Self {
            model: model.map(|name| start_of(name, LONGEST_MODEL_NAME)),
            stream: body["stream"] == true,
            tools: items(&body["tools"]).to_vec(),
            ..Self::default()
        };
        request.walk(messages, Speaker::User);
        Some(request)
    }

    pub fn last_call_was(&self, purpose: Purpose) -> bool {
        let last = self.call_ids.last();
        last.is_some_and(|id| purpose.is_marked_in(id))
    }

    pub fn count_calls(&self, purpose: Purpose) -> usize {
        let ids = self.call_ids.iter();
        ids.filter(|id| purpose.is_marked_in(id)).count()
    }

    fn walk(&mut self, value: &Value, speaker: Speaker) {
        match value {
            Value::String(text) => self.take_text(text, speaker),
            Value::Object(_) => self.take_part(value, speaker),
            Value::Array(parts) => {
                for part in parts {
                    self.walk(part, speaker);
                }
            }
            _ => {}
        }
    }

    fn take_text(&mut self, text: &str, speaker: Speaker) {
        // How PNG, JPEG and WebP begin in base64.
        if pattern!(r"(?:iVBORw0KGgo|/9j/|UklGR)[A-Za-z0-9+/]{200}").is_match(text) {
            self.has_picture_as_text = true;
        }
        if speaker == Speaker::User {
            self.texts.push(text.to_owned());
        }
    }

    fn take_part(&mut self, part: &Value, speaker: Speaker) {
        match part["type"].as_str().unwrap_or_default() {
            "image" | "image_url" | "input_image" | "computer_screenshot" => {
                self.pictures.push(picture(part, speaker));
                self.has_picture_since_last_call = true;
            }
            "tool_use" | "function" | "function_call" | "computer_call" => {
                let id = part["call_id"].as_str().or(part["id"].as_str());
                self.call_ids.push(id.unwrap_or_default().to_owned());
                self.has_picture_since_last_call = false;
            }
            _ => {
                let speaker = Speaker::of(part, speaker);
                for field in ["content", "text", "output", "tool_calls"] {
                    self.walk(&part[field], speaker);
                }
            }
        }
    }
}

fn picture(part: &Value, speaker: Speaker) -> Picture {
    let in_tool_message = speaker == Speaker::ToolMessage;
    let Some((media_type, base64)) = inline_image(part) else {
        return Picture {
            declared_type: None,
            bytes: if is_elsewhere(part) {
                None
            } else {
                Some(Vec::new())
            },
            in_tool_message,
        };
    };
    let decoded = BASE64_STANDARD.decode(base64.replace(['\r', '\n'], ""));
    Picture {
        declared_type: Some(start_of(media_type, LONGEST_MEDIA_TYPE)),
        bytes: Some(decoded.unwrap_or_default()),
        in_tool_message,
    }
}

/// The media type and base64 in a data URL, or in Anthropic's `source`.
fn inline_image(part: &Value) -> Option<(&str, &str)> {
    if let Some(url) = image_url(part)
        && let Some(data) = url.strip_prefix("data:")
        && let Some(found) = data.split_once(";base64,")
    {
        return Some(found);
    }
    let source = &part["source"];
    let media_type = source["media_type"].as_str().unwrap_or_default();
    Some((media_type, source["data"].as_str()?))
}

fn is_elsewhere(part: &Value) -> bool {
    let is_link = image_url(part).is_some_and(|url| url.starts_with("http"));
    is_link || !part["file_id"].is_null() || part["source"].is_object()
}

fn image_url(part: &Value) -> Option<&str> {
    let given = &part["image_url"];
    given["url"].as_str().or(given.as_str())
}

fn start_of(text: &str, most_characters: usize) -> String {
    text.chars().take(most_characters).collect()
}
