//! What a model is asked, in no vendor's format.

use optotype_base::grammar::Grammar;
use optotype_image::Encoded;
use serde_json::Value;

use super::reply::ToolCall;

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub system: Option<String>,
    pub turns: Vec<Turn>,
    pub tools: Vec<Tool>,
    /// Binds only a model whose decoding we control.
    #[cfg_attr(not(feature = "smolvlm"), allow(dead_code))]
    pub grammar: Option<Grammar>,
    pub max_tokens: u32,
}

impl Request {
    pub fn about(image: Encoded, question: String, max_tokens: u32) -> Self {
        let turn = Turn::User {
            results: Vec::new(),
            text: question,
            image: Some(image),
        };
        Self {
            turns: vec![turn],
            max_tokens,
            ..Self::default()
        }
    }

    /// A question about a chart stands alone, and has no system prompt.
    pub fn is_of_a_conversation(&self) -> bool {
        self.system.is_some()
    }

    pub fn images(&self) -> impl Iterator<Item = &Encoded> {
        self.turns.iter().flat_map(|turn| match turn {
            Turn::User { image, .. } => Vec::from_iter(image),
            Turn::Parts(parts) => parts.iter().filter_map(Part::image).collect(),
            Turn::Assistant { .. } => Vec::new(),
        })
    }

    /// The length of all its text, which no tokenizer's count exceeds.
    pub fn text_bytes(&self) -> usize {
        let system = self.system.as_ref().map_or(0, String::len);
        let turns: usize = self.turns.iter().map(Turn::text_bytes).sum();
        let tools: usize = self.tools.iter().map(Tool::text_bytes).sum();
        system + turns + tools
    }
}

#[derive(Clone, Debug)]
pub enum Turn {
    /// `results` answer the tool calls of the turn before.
    User {
        results: Vec<ToolResult>,
        text: String,
        image: Option<Encoded>,
    },
    /// A user's turn whose texts and images come in any number and order. Only a hosted model is
    /// sent one.
    Parts(Vec<Part>),
    /// `raw` is the API's own message, echoed untouched for its thinking blocks and signatures.
    Assistant {
        text: String,
        calls: Vec<ToolCall>,
        raw: Option<Value>,
    },
}

impl Turn {
    fn text_bytes(&self) -> usize {
        match self {
            Self::User { results, text, .. } => {
                let results: usize = results.iter().map(|result| result.text.len()).sum();
                results + text.len()
            }
            Self::Parts(parts) => parts.iter().filter_map(Part::text).map(str::len).sum(),
            Self::Assistant { raw: Some(raw), .. } => raw.to_string().len(),
            Self::Assistant { text, .. } => text.len(),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Part {
    Text(String),
    Image(Encoded),
}

impl Part {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Image(_) => None,
        }
    }

    fn image(&self) -> Option<&Encoded> {
        match self {
            Self::Text(_) => None,
            Self::Image(image) => Some(image),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    pub description: &'static str,
    /// A JSON Schema.
    pub parameters: Value,
}

impl Tool {
    pub fn text_bytes(&self) -> usize {
        self.description.len() + self.parameters.to_string().len()
    }
}

#[derive(Clone, Debug)]
pub struct ToolResult {
    pub call: ToolCall,
    pub text: String,
}
