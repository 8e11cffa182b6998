//! What a request holds, in whichever API's format. Its headers, and so its key, are never read.

mod messages;
mod picture;

use optotype_base::json::items;
use serde_json::Value;

pub use self::picture::Picture;
use super::answer::Purpose;
use super::route::{Api, Framing, ModelRoute};
use crate::model::provider::rough_tokens;

const LONGEST_MODEL_NAME: usize = 200;
/// Further on, a system prompt may hold the time or the task.
const LENGTH_OF_A_ROLE: usize = 60;
const BYTES_A_TOKEN: u64 = 4;

#[derive(Default)]
pub struct Request {
    pub model: Option<String>,
    /// `None` if the answer is wanted whole.
    pub stream: Option<Framing>,
    /// Those that the answer may call.
    pub tools: Vec<Value>,
    /// The answer must call the one tool that is left in `tools`.
    pub forces_its_tool: bool,
    /// The JSON schema that the answer's text must fit.
    pub reply_schema: Option<Value>,
    pub pictures: Vec<Picture>,
    /// The system prompt.
    pub instructions: String,
    /// What the user's messages say, oldest first.
    pub texts: Vec<String>,
    /// The ids of the calls made so far.
    pub call_ids: Vec<String>,
    /// Of them, those to one of Claude's toolsets.
    pub toolset_call_ids: Vec<String>,
    /// The id of the answer that it goes on from, if the API is to remember the turns so far.
    pub continues: Option<String>,
    pub has_picture_since_last_call: bool,
    /// Some text holds an image's base64, which a model cannot see.
    pub has_picture_as_text: bool,
    pub ends_with_tool_result: bool,
}

impl Request {
    /// `None` if it has no messages.
    pub fn read(body: &Value, route: &ModelRoute) -> Option<Self> {
        let mut request = Self::of_messages(body)?;
        let model = body["model"].as_str().or(route.model.as_deref());
        request.model = model.map(|name| start_of(name, LONGEST_MODEL_NAME));
        request.stream = match route.api {
            Api::Gemini => route.framing,
            Api::OllamaChat | Api::OllamaGenerate => {
                (body["stream"] != false).then_some(Framing::Lines)
            }
            _ => (body["stream"] == true).then_some(Framing::Events),
        };
        request.take_tools(body);
        request.reply_schema = reply_schema(body).cloned();
        let openais = body["previous_response_id"].as_str();
        let anthropics = body["thread"]["previous_message_id"].as_str();
        request.continues = openais.or(anthropics).map(str::to_owned);
        Some(request)
    }

    /// The messages of a request to count tokens.
    pub fn to_count(body: &Value) -> Self {
        let body = body.get("generateContentRequest").unwrap_or(body);
        Self::of_messages(body).unwrap_or_default()
    }

    fn take_tools(&mut self, body: &Value) {
        if body["tool_choice"] == "none" || body["tool_choice"]["type"] == "none" {
            return;
        }
        for tool in items(&body["tools"]) {
            match field(tool, "function_declarations") {
                Value::Array(declared) => self.tools.extend(declared.iter().cloned()),
                _ => self.tools.push(tool.clone()),
            }
        }
        if let Some(name) = forced_tool(body) {
            let is_forced = |tool: &Value| tool.get("function").unwrap_or(tool)["name"] == name;
            self.tools.retain(is_forced);
            self.forces_its_tool = true;
        }
    }

    /// Whether the answer must fit a schema.
    pub fn is_structured(&self) -> bool {
        self.forces_its_tool || self.reply_schema.is_some()
    }

    /// The same for requests that do one job in an agent, such as acting or judging.
    pub fn role(&self) -> String {
        start_of(&self.instructions, LENGTH_OF_A_ROLE)
    }

    /// Why the latest call was made, if its id is still one of ours.
    pub fn last_call(&self) -> Option<Purpose> {
        Purpose::marked_in(self.call_ids.last()?)
    }

    /// The calls whose ids are still ours.
    pub fn own_calls(&self) -> impl Iterator<Item = Purpose> {
        self.call_ids.iter().filter_map(|id| Purpose::marked_in(id))
    }

    pub fn rough_tokens(&self) -> u64 {
        let sizes = self.pictures.iter().filter_map(Picture::size);
        let in_images: u64 = sizes.map(rough_tokens).sum();
        let texts = self.texts.iter().chain([&self.instructions]);
        let bytes: u64 = texts.map(|text| text.len() as u64).sum();
        in_images + bytes.div_ceil(BYTES_A_TOKEN)
    }
}

/// A field by its name in snake case. Gemini takes that or camel case.
pub fn field<'a>(object: &'a Value, name: &str) -> &'a Value {
    let is_named = |key: &str| {
        let letters = |text: &str| text.replace('_', "").to_lowercase();
        letters(key) == letters(name)
    };
    let mut fields = object.as_object().into_iter().flatten();
    let found = fields.find(|(key, _)| is_named(key));
    found.map_or(&Value::Null, |(_, value)| value)
}

fn forced_tool(body: &Value) -> Option<&str> {
    let choice = &body["tool_choice"];
    let geminis = field(field(body, "tool_config"), "function_calling_config");
    match items(field(geminis, "allowed_function_names")) {
        [only] => only.as_str(),
        _ => choice.get("function").unwrap_or(choice)["name"].as_str(),
    }
}

fn reply_schema(body: &Value) -> Option<&Value> {
    let geminis = field(body, "generation_config");
    let places = [
        &body["response_format"]["json_schema"]["schema"],
        &body["text"]["format"]["schema"],
        &body["output_config"]["format"]["schema"],
        &body["output_format"]["schema"],
        field(geminis, "response_json_schema"),
        field(geminis, "response_schema"),
        &body["format"],
    ];
    places.into_iter().find(|schema| schema.is_object())
}

fn start_of(text: &str, most_characters: usize) -> String {
    text.chars().take(most_characters).collect()
}
