//! What a request holds, in whichever API's format. Its headers, and so its key, are never read.

mod messages;
mod picture;

use optotype_base::json::items;
use serde_json::Value;

pub use self::messages::Speaker;
pub use self::picture::{Picture, decoded_for_google};
use super::answer::Purpose;
use crate::model::provider::rough_tokens;

/// Further on, a system prompt may hold the time or the task.
const LENGTH_OF_A_ROLE: usize = 60;
const BYTES_A_TOKEN: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    Whole,
    Events,
    /// One JSON object a line.
    Lines,
    /// One JSON list of the pieces.
    List,
}

/// One piece of a request's messages.
#[derive(Clone, PartialEq)]
pub enum Part {
    Text(Speaker, String),
    /// Its place among the pictures.
    Picture(usize),
    Call,
}

impl Part {
    pub fn is_the_models(&self) -> bool {
        matches!(self, Self::Call | Self::Text(Speaker::Model, _))
    }

    pub fn picture(&self) -> Option<usize> {
        match self {
            Self::Picture(place) => Some(*place),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Request {
    /// The length of its body.
    pub bytes: usize,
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
    /// All that the messages hold, in order.
    pub parts: Vec<Part>,
    /// How many of them the last `cache_control` covers.
    pub parts_marked_for_cache: usize,
    /// The ids of the calls made so far.
    pub call_ids: Vec<String>,
    /// Of them, those to one of Claude's toolsets.
    pub toolset_call_ids: Vec<String>,
    /// The id of the answer that it goes on from, if the API is to remember the turns so far.
    pub continues: Option<String>,
    /// It lets the server drop earlier turns.
    pub may_be_pruned: bool,
    pub has_picture_since_last_call: bool,
    pub ends_with_tool_result: bool,
}

impl Request {
    /// Reads the formats of OpenAI, Anthropic and Ollama, whose clients mix them. `None` if it has
    /// no messages.
    pub fn read(body: &Value) -> Option<Self> {
        let mut request = Self::of_messages(body)?;
        request.stream = (body["stream"] == true).then_some(Framing::Events);
        let choice = &body["tool_choice"];
        if choice != "none" && choice["type"] != "none" {
            request.tools = items(&body["tools"]).to_vec();
            if let Some(name) = choice.get("function").unwrap_or(choice)["name"].as_str() {
                request.force_tool(name);
            }
        }
        request.reply_schema = reply_schema(body).cloned();
        let openais = body["previous_response_id"].as_str();
        let anthropics = body["thread"]["previous_message_id"].as_str();
        request.continues = openais.or(anthropics).map(str::to_owned);
        request.may_be_pruned =
            body["truncation"] == "auto" || !body["context_management"].is_null();
        request.take_cache_mark(body);
        Some(request)
    }

    pub fn force_tool(&mut self, name: &str) {
        let is_forced = |tool: &Value| tool.get("function").unwrap_or(tool)["name"] == name;
        self.tools.retain(is_forced);
        self.forces_its_tool = true;
    }

    /// Whether the answer must fit a schema.
    pub fn is_structured(&self) -> bool {
        self.forces_its_tool || self.reply_schema.is_some()
    }

    /// The same for requests that do one job in an agent, such as acting or judging.
    pub fn role(&self) -> String {
        start_of(&self.instructions, LENGTH_OF_A_ROLE)
    }

    /// What has come since the model last spoke.
    pub fn newest_turn(&self) -> &[Part] {
        let mut turns = self.parts.rsplit(Part::is_the_models);
        turns.next().unwrap_or_default()
    }

    pub fn ends_with_a_zoom(&self) -> bool {
        self.pictures.last().is_some_and(|picture| picture.is_zoom)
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
        in_images + texts.map(|text| tokens_in(text)).sum::<u64>()
    }
}

/// Roughly.
pub fn tokens_in(text: &str) -> u64 {
    (text.len() as u64).div_ceil(BYTES_A_TOKEN)
}

/// A field by its name in snake case. It may be written in camel case.
pub fn field<'a>(object: &'a Value, name: &str) -> &'a Value {
    let is_named = |key: &str| {
        let letters = |text: &str| text.replace('_', "").to_lowercase();
        letters(key) == letters(name)
    };
    let mut fields = object.as_object().into_iter().flatten();
    let found = fields.find(|(key, _)| is_named(key));
    found.map_or(&Value::Null, |(_, value)| value)
}

fn reply_schema(body: &Value) -> Option<&Value> {
    let places = [
        &body["response_format"]["json_schema"]["schema"],
        &body["text"]["format"]["schema"],
        &body["output_config"]["format"]["schema"],
        &body["output_format"]["schema"],
        &body["format"],
    ];
    places.into_iter().find(|schema| schema.is_object())
}

pub fn start_of(text: &str, most_characters: usize) -> String {
    text.chars().take(most_characters).collect()
}
