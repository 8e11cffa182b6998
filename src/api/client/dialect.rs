//! How a server is spoken to. A model's name gives a first guess, which its refusals correct:
//! behind a gateway a name can mean anything.

use optotype_base::keywords;

use super::endpoint::Endpoint;
use super::failure::refuses_parameter;
use super::http::Response;
use crate::editions::Edition;
use crate::model::generation;
use crate::model::spec::{ModelSpec, OpenAiApi, Vendor};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    Chat(CapField),
    Responses,
    Messages(Thinking),
    GenerateContent,
}

keywords! {
    /// No spelling of the cap on a reply works on every Chat Completions server.
    pub enum CapField {
        Old = "max_tokens",
        New = "max_completion_tokens",
    }
}

/// What is done with Claude's earlier thinking. The newer models bind each block to all that came
/// before it, which changes whenever an image, a note or a step leaves the history.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Thinking {
    Echoed,
    /// The API is asked to drop the blocks that no longer fit, and keeps the rest.
    DroppedIfStale,
    /// For a gateway that does not pass that request on.
    LeftOut,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Dialect {
    pub api: Api,
    /// OpenAI's other API, until it has been tried. `None` if the user chose one.
    fallback: Option<Api>,
}

impl Dialect {
    pub fn first(
        vendor: Vendor,
        name: &str,
        spec: &ModelSpec,
        edition: Edition,
        endpoint: &Endpoint,
    ) -> Self {
        let chat = Api::Chat(if endpoint.is_openais_own {
            CapField::New
        } else {
            CapField::Old
        });
        // OpenRouter translates for the models that need it.
        let starts_with_responses = edition.wire.prefers_responses
            && vendor != Vendor::OpenRouter
            && generation::needs_responses(name);
        let (api, fallback) = match (vendor, spec.api.or(endpoint.named_api)) {
            (Vendor::Anthropic, _) if generation::binds_thinking(name) => {
                (Api::Messages(Thinking::DroppedIfStale), None)
            }
            (Vendor::Anthropic, _) => (Api::Messages(Thinking::Echoed), None),
            (Vendor::Gemini, _) => (Api::GenerateContent, None),
            (_, Some(OpenAiApi::Chat)) => (chat, None),
            (_, Some(OpenAiApi::Responses)) => (Api::Responses, None),
            (_, None) if starts_with_responses => (Api::Responses, Some(chat)),
            (_, None) => (chat, Some(Api::Responses)),
        };
        Self { api, fallback }
    }

    /// What to try next, if the server refused the way in which it was asked.
    pub fn after(self, refusal: &Response) -> Option<Self> {
        if let Some(api) = self.fallback
            && self.api.is_wrong_route(refusal)
        {
            return Some(Self {
                api,
                fallback: None,
            });
        }
        if !matches!(refusal.status, 400 | 422) {
            return None;
        }
        let api = match self.api {
            Api::Chat(cap) => Api::Chat(cap.after(&refusal.text)?),
            Api::Messages(thinking) => Api::Messages(thinking.after(&refusal.text)?),
            Api::Responses | Api::GenerateContent => return None,
        };
        Some(Self { api, ..self })
    }
}

impl Api {
    pub fn is_wrong_route(self, refusal: &Response) -> bool {
        match self {
            Self::Responses => matches!(refusal.status, 404 | 405 | 501),
            Self::Chat(_) => {
                let said = refusal.text.to_lowercase();
                let names_responses = said.contains("/responses") || said.contains("responses api");
                matches!(refusal.status, 400 | 404) && names_responses
            }
            Self::Messages(_) | Self::GenerateContent => false,
        }
    }
}

impl CapField {
    fn after(self, refusal: &str) -> Option<Self> {
        let other = match self {
            Self::Old => Self::New,
            Self::New => Self::Old,
        };
        refuses_parameter(refusal, self.word()).then_some(other)
    }
}

impl Thinking {
    fn after(self, refusal: &str) -> Option<Self> {
        const SIGNS: [&str; 3] = [
            "bound to a different conversation",
            "block_binding",
            "thinking-binding-controls",
        ];
        if !SIGNS.iter().any(|sign| refusal.contains(sign)) {
            return None;
        }
        match self {
            Self::Echoed => Some(Self::DroppedIfStale),
            Self::DroppedIfStale => Some(Self::LeftOut),
            Self::LeftOut => None,
        }
    }
}
