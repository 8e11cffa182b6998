//! Gathers the texts, pictures and calls of a request's messages.

use optotype_base::json::items;
use serde_json::Value;

use super::{Part, Picture, Request};

/// Whose message a part is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    System,
    User,
    /// A Chat Completions message with the role `tool`.
    ToolMessage,
    ToolResult,
    Model,
}

impl Speaker {
    /// `around` is the speaker of whatever holds this part.
    pub fn of(part: &Value, around: Self) -> Self {
        let kind = part["type"].as_str().unwrap_or_default();
        match part["role"].as_str() {
            // Some clients give the system prompt a user's role.
            _ if around == Self::System => around,
            Some("system" | "developer") => Self::System,
            Some("user") => Self::User,
            Some("tool") => Self::ToolMessage,
            Some(_) => Self::Model,
            None if kind.ends_with("_result") || kind.ends_with("_output") => Self::ToolResult,
            None => around,
        }
    }

    fn is_a_tool(self) -> bool {
        matches!(self, Self::ToolMessage | Self::ToolResult)
    }
}

impl Request {
    pub(super) fn of_messages(body: &Value) -> Option<Self> {
        let mut places = ["messages", "input", "prompt"].into_iter();
        let messages = places.find_map(|place| body.get(place))?;
        if !messages.is_array() && !messages.is_string() {
            return None;
        }
        let mut request = Self::default();
        for place in ["system", "instructions"] {
            request.walk(&body[place], Speaker::System);
        }
        request.walk(messages, Speaker::User);
        request.take_bare_images(body);
        Some(request)
    }

    fn walk(&mut self, value: &Value, speaker: Speaker) {
        match value {
            Value::String(text) => self.take_text(text, speaker),
            Value::Object(_) => {
                self.take_part(value, speaker);
                self.take_cache_mark(value);
            }
            Value::Array(parts) => {
                for part in parts {
                    self.walk(part, speaker);
                }
            }
            _ => {}
        }
    }

    pub(super) fn take_cache_mark(&mut self, holder: &Value) {
        if holder["cache_control"].is_object() {
            self.parts_marked_for_cache = self.parts.len();
        }
    }

    pub fn take_text(&mut self, text: &str, speaker: Speaker) {
        self.parts.push(Part::Text(speaker, text.to_owned()));
        match speaker {
            Speaker::System => self.instructions += &format!("{text}\n"),
            Speaker::User => self.texts.push(text.to_owned()),
            _ => {}
        }
        self.ends_with_tool_result = speaker.is_a_tool();
    }

    fn take_part(&mut self, part: &Value, around: Speaker) {
        if let Some(picture) = Picture::in_part(part, around == Speaker::ToolMessage) {
            self.take_picture(picture);
        } else if let Some(id) = call_id(part) {
            self.take_call(id);
            if part["toolset_name"].is_string() {
                self.toolset_call_ids.push(id.to_owned());
            }
        } else {
            let speaker = Speaker::of(part, around);
            let earlier = self.pictures.len();
            for place in ["content", "parts", "text", "output", "tool_calls"] {
                self.walk(&part[place], speaker);
            }
            self.take_bare_images(part);
            if self.is_toolsets_result(part) {
                for picture in &mut self.pictures[earlier..] {
                    picture.is_from_toolset = true;
                }
            }
        }
    }

    fn is_toolsets_result(&self, part: &Value) -> bool {
        let is_answered = |id: &String| part["tool_use_id"] == **id;
        part["toolset_name"].is_string() || self.toolset_call_ids.iter().any(is_answered)
    }

    /// Ollama's are a list of base64 beside the text.
    fn take_bare_images(&mut self, message: &Value) {
        for base64 in items(&message["images"]).iter().filter_map(Value::as_str) {
            self.take_picture(Picture::bare(base64));
        }
    }

    /// The id is empty for a call that has none.
    pub fn take_call(&mut self, id: &str) {
        self.parts.push(Part::Call);
        self.call_ids.push(id.to_owned());
        self.has_picture_since_last_call = false;
    }

    pub fn take_picture(&mut self, picture: Picture) {
        self.parts.push(Part::Picture(self.pictures.len()));
        self.pictures.push(picture);
        self.has_picture_since_last_call = true;
    }
}

/// `None` unless the part is a call. It is empty for a call that has no id.
fn call_id(part: &Value) -> Option<&str> {
    let kind = part["type"].as_str().unwrap_or_default();
    let is_call = matches!(kind, "tool_use" | "function_call" | "computer_call")
        || part["function"].is_object()
        || part["function_call"].is_object();
    let ids = [&part["call_id"], &part["id"]];
    is_call.then(|| ids.into_iter().find_map(Value::as_str).unwrap_or_default())
}
